import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.queue.DistributedQueue;
import org.apache.curator.framework.recipes.queue.QueueBuilder;
import org.apache.curator.framework.recipes.queue.QueueConsumer;
import org.apache.curator.framework.recipes.queue.QueueSerializer;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's side of cycles.cc, with the same arguments and output. */
public final class CuratorCycles {
  private static final LongAdder CYCLES = new LongAdder();

  private CuratorCycles() {}

  /** Arguments: ZooKeeper, recipe, path, sessions, threads or items, start and end in epoch ms. */
  public static void main(String[] args) throws Exception {
    List<CuratorFramework> clients = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(args[3]); i++) {
      CuratorFramework client =
          CuratorFrameworkFactory.newClient(args[0], new ExponentialBackoffRetry(10, 8));
      client.start();
      client.blockUntilConnected();
      clients.add(client);
    }
    int count = Integer.parseInt(args[4]);
    long start = Long.parseLong(args[5]);
    long end = Long.parseLong(args[6]);
    double rate = 0;
    if (args[1].equals("queue")) {
      for (int run = 0; run < 2 || System.currentTimeMillis() < start; run++) {
        rate = drain(clients.get(0), args[2] + "/" + run, count);
      }
    } else {
      for (int i = 0; i < count; i++) {
        contend(clients.get(i % clients.size()), args[1], args[2], i);
      }
      Thread.sleep(start - System.currentTimeMillis());
      long before = CYCLES.sum();
      Thread.sleep(end - System.currentTimeMillis());
      rate = (CYCLES.sum() - before) * 1e3 / (end - start);
    }
    System.out.println(rate);
    System.exit(0);
  }

  // An object for each thread is Curator's fastest: threads that share one all wake on a release.
  private static void contend(CuratorFramework client, String recipe, String path, int thread) {
    switch (recipe) {
      case "mutex" -> cycle(new InterProcessMutex(client, path));
      case "read-write" -> {
        InterProcessReadWriteLock both = new InterProcessReadWriteLock(client, path);
        cycle(thread % 5 == 0 ? both.writeLock() : both.readLock());
      }
      case "semaphore" -> {
        InterProcessSemaphoreV2 semaphore = new InterProcessSemaphoreV2(client, path, 5);
        repeat(() -> {
          semaphore.acquire().close();
          return null;
        });
      }
      case "election" -> stand(client, path);
      default -> throw new IllegalArgumentException(recipe);
    }
  }

  private static void cycle(InterProcessLock lock) {
    repeat(() -> {
      lock.acquire();
      lock.release();
      return null;
    });
  }

  private static void repeat(Callable<Void> cycle) {
    new Thread(() -> {
      try {
        while (true) {
          cycle.call();
          CYCLES.increment();
        }
      } catch (Exception error) {
        error.printStackTrace();
        System.exit(1);
      }
    }).start();
  }

  private static void stand(CuratorFramework client, String path) {
    LeaderSelector selector = new LeaderSelector(client, path, new LeaderSelectorListenerAdapter() {
      @Override
      public void takeLeadership(CuratorFramework leader) {
        CYCLES.increment();
      }
    });
    selector.autoRequeue();
    selector.start();
  }

  // The lock path makes delivery at-least-once, as Paddock's is.
  private static double drain(CuratorFramework client, String path, int items) throws Exception {
    try (DistributedQueue<byte[]> producer =
        QueueBuilder.builder(client, null, new Bytes(), path + "/items").buildQueue()) {
      producer.start();
      for (int i = 0; i < items; i++) {
        producer.put(new byte[100]);
      }
    }
    Countdown left = new Countdown(items);
    try (DistributedQueue<byte[]> consumer =
        QueueBuilder.builder(client, left, new Bytes(), path + "/items")
            .lockPath(path + "/locks").buildQueue()) {
      long began = System.nanoTime();
      consumer.start();
      left.await();
      return items * 1e9 / (System.nanoTime() - began);
    }
  }

  private static final class Bytes implements QueueSerializer<byte[]> {
    @Override
    public byte[] serialize(byte[] item) {
      return item;
    }

    @Override
    public byte[] deserialize(byte[] item) {
      return item;
    }
  }

  private static final class Countdown extends CountDownLatch implements QueueConsumer<byte[]> {
    Countdown(int items) {
      super(items);
    }

    @Override
    public void consumeMessage(byte[] item) {
      countDown();
    }

    @Override
    public void stateChanged(CuratorFramework client, ConnectionState state) {}
  }
}
