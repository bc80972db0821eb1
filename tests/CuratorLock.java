import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryOneTime;

/** Takes a Curator lock, prints "held", and keeps it until the process is stopped. */
public final class CuratorLock {
  private CuratorLock() {}

  /** Arguments: ZooKeeper's address, the lock's path. */
  public static void main(String[] args) throws Exception {
    CuratorFramework client = CuratorFrameworkFactory.newClient(args[0], new RetryOneTime(100));
    Runtime.getRuntime().addShutdownHook(new Thread(client::close));
    client.start();
    new InterProcessMutex(client, args[1]).acquire();
    System.out.println("held");
    Thread.sleep(Long.MAX_VALUE);
  }
}
