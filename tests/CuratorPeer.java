import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.barriers.DistributedBarrier;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Revoker;
import org.apache.curator.retry.RetryOneTime;

/** Uses one of Curator's recipes, prints "held", and keeps it until the process is stopped. */
public final class CuratorPeer {
  private CuratorPeer() {}

  /** Arguments: ZooKeeper's address, the recipe, its path. */
  public static void main(String[] args) throws Exception {
    CuratorFramework client = CuratorFrameworkFactory.newClient(args[0], new RetryOneTime(100));
    Runtime.getRuntime().addShutdownHook(new Thread(client::close));
    client.start();
    String path = args[2];
    switch (args[1]) {
      case "mutex" -> new InterProcessMutex(client, path).acquire();
      case "read" -> new InterProcessReadWriteLock(client, path).readLock().acquire();
      case "write" -> new InterProcessReadWriteLock(client, path).writeLock().acquire();
      case "semaphore" -> new InterProcessSemaphoreV2(client, path, 2).acquire();
      case "latch" -> lead(new LeaderLatch(client, path, "java"));
      case "barrier" -> new DistributedBarrier(client, path).waitOnBarrier();
      case "count" -> new DistributedAtomicLong(client, path, new RetryOneTime(1)).add(-300L);
      case "revoke" -> Revoker.attemptRevoke(client, path);
      default -> throw new IllegalArgumentException(args[1]);
    }
    System.out.println("held");
    Thread.sleep(Long.MAX_VALUE);
  }

  private static void lead(LeaderLatch latch) throws Exception {
    latch.start();
    latch.await();
  }
}
