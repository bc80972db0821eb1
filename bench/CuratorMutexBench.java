import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Prints how many times a second Curator's mutex changes hands, with no work under it. */
public final class CuratorMutexBench {
  private CuratorMutexBench() {}

  /** Arguments: ZooKeeper's address, clients, threads, seconds of warm-up, seconds measured. */
  public static void main(String[] args) throws InterruptedException {
    List<CuratorFramework> clients = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      CuratorFramework client =
          CuratorFrameworkFactory.newClient(args[0], new ExponentialBackoffRetry(10, 8));
      client.start();
      client.blockUntilConnected();
      clients.add(client);
    }
    String path = "/bench/curator-" + ProcessHandle.current().pid();
    LongAdder cycles = new LongAdder();
    for (int i = 0; i < Integer.parseInt(args[2]); i++) {
      // Curator's fastest setup: threads that share a mutex object all wake on each release.
      InterProcessMutex mutex = new InterProcessMutex(clients.get(i % clients.size()), path);
      new Thread(() -> cycle(mutex, cycles)).start();
    }
    Thread.sleep(1000 * Long.parseLong(args[3]));
    long cyclesBefore = cycles.sum();
    long start = System.nanoTime();
    Thread.sleep(1000 * Long.parseLong(args[4]));
    System.out.println((cycles.sum() - cyclesBefore) * 1e9 / (System.nanoTime() - start));
    System.exit(0);
  }

  private static void cycle(InterProcessMutex mutex, LongAdder cycles) {
    try {
      while (true) {
        mutex.acquire();
        cycles.increment();
        mutex.release();
      }
    } catch (Exception error) {
      error.printStackTrace();
      System.exit(1);
    }
  }
}
