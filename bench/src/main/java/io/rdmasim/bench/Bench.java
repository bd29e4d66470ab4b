package io.rdmasim.bench;

import io.rdmasim.bench.Table.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times whole commands, each beside its peer in the same run. */
public final class Bench {
    private static final String MILLION = "scenarios/million-reconnect.yaml";
    private static final int BARRIER_ROUNDS = 5_000;

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private final Product product;
    private final int repeats;
    private final Map<String, Work> works = new LinkedHashMap<>();

    private Bench(Product product, int repeats) {
        this.product = product;
        this.repeats = repeats;
        works.put("start", this::start);
        works.put("packets", this::packets);
        works.put("bring-up", this::bringUp);
        works.put("idle", this::idle);
        works.put("rounds", this::rounds);
        works.put("programs", () -> RealPrograms.measure(product));
        works.put("million", this::million);
        works.put("scale", () -> Scale.measure(product));
        works.put("timing", () -> TimingModels.compare(product));
    }

    /** Takes the unpacked archive, then optionally how often to run each command, and which pieces of work. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> chosen = new ArrayList<>(List.of(args).subList(1, args.length));
        int repeats = !chosen.isEmpty() && chosen.get(0).matches("[1-9]\\d?") ? Integer.parseInt(chosen.remove(0)) : 3;
        Path scratch = Files.createTempDirectory(Path.of("bench", "target"), "runs");
        Bench bench = new Bench(new Product(Path.of(args[0], "bin", "rdmasim"), scratch, ""), repeats);
        if (!bench.works.keySet().containsAll(chosen)) {
            System.err.println("usage: bench/run [REPEATS] [" + String.join(" | ", bench.works.keySet()) + "]...");
            System.exit(2);
        }
        // The first run of an installation makes its class archive.
        bench.product.run(scenario("small"));
        for (Map.Entry<String, Work> work : bench.works.entrySet()) {
            if (chosen.isEmpty() || chosen.contains(work.getKey())) {
                work.getValue().run();
            }
        }
    }

    private void start() throws IOException, InterruptedException {
        Table.compare(
                "Commands",
                5 * repeats,
                () -> new Row("`--version`", product.command("--version"), 1),
                () -> new Row("a small scenario", product.run(scenario("small")).usage(), 1));
    }

    private void packets() throws IOException, InterruptedException {
        Path ns3 = Peers.buildNs3(product.scratch());
        Table.compare("Data packets", repeats, () -> Peers.ns3(ns3), () -> packets(1), () -> packets(2));
    }

    /** Acknowledgements and MADs do not count. */
    private Row packets(int threads) throws IOException, InterruptedException {
        Product.Run run = product.run(scenario("packets"), "--threads", String.valueOf(threads));
        return new Row(onThreads(threads), run.usage(), Math.floor(run.metric("bytes.delivered") / 4096));
    }

    private void bringUp() throws IOException, InterruptedException {
        Path topology = product.output("topo", "fat-tree:36", "--format", "ibnetdiscover");
        Table.compare(
                "Subnets brought up",
                repeats,
                () -> new Row("ibsim and opensm", Peers.ibsimWithOpenSm(topology, product.scratch()), 1),
                () -> new Row("rdmasim", product.run(scenario("bring-up")).usage(), 1));
    }

    private void idle() throws IOException, InterruptedException {
        Table.compare("Idle hours", repeats, () -> idle(1), () -> idle(10));
    }

    private Row idle(int hours) throws IOException, InterruptedException {
        return new Row(
                hours + " h",
                product.run(scenario("idle"), "--set", "duration=" + hours + "h")
                        .usage(),
                hours);
    }

    private void rounds() throws IOException, InterruptedException {
        try (Product.Cluster cluster = product.up()) {
            // Only to warm the JVMs up.
            cluster.run(scenario("rounds"));
            Table.compare(
                    "Simulated ms over Kafka",
                    repeats,
                    () -> new Row("bare barrier", BareBarrier.measure(cluster, BARRIER_ROUNDS), BARRIER_ROUNDS),
                    () -> {
                        Product.Run run = cluster.run(scenario("rounds"));
                        return new Row(
                                "three services",
                                run.usage(),
                                1000 * run.summary().required("simulated_s").asDouble());
                    });
        }
    }

    /** Once, as it takes minutes. */
    private void million() throws IOException, InterruptedException {
        Product limited = product.with("-Xmx8g");
        List<Product.Run> whole = new ArrayList<>();
        List<Long> logBytes = new ArrayList<>();
        Table.compare(
                "Connections",
                1,
                () -> connections(
                        "a tenth, 1 thread",
                        new ArrayList<>(),
                        limited.run(
                                MILLION,
                                "--set",
                                "groups.servers=h[1-166]",
                                "--set",
                                "groups.clients=h[1664-2663]",
                                "--set",
                                "expect.connections.up=100000",
                                "--threads",
                                "1")),
                () -> connections(onThreads(1), whole, limited.run(MILLION, "--threads", "1")),
                () -> connections(onThreads(2), whole, limited.run(MILLION, "--threads", "2")),
                () -> {
                    try (Product.Cluster cluster = product.up()) {
                        Row row = connections("three services", whole, cluster.run(MILLION));
                        logBytes.add(Product.bytesUnder(cluster.dir()));
                        return row;
                    }
                });
        List<String> digests = whole.stream()
                .map(run -> run.summary().required("digest").asText())
                .distinct()
                .toList();
        if (digests.size() > 1) {
            throw new IllegalStateException("the million's digests differ: " + digests);
        }
        System.out.printf(
                Locale.ROOT,
                "%nDigest %s each time; %,d MB in the run's folder, %,d MB in the broker's log.%n",
                digests.get(0),
                whole.get(0).folderBytes() / 1_000_000,
                logBytes.get(0) / 1_000_000);
    }

    private static Row connections(String label, List<Product.Run> kept, Product.Run run) {
        kept.add(run);
        return new Row(label, run.usage(), run.metric("connections.up"));
    }

    private static String onThreads(int threads) {
        return threads == 1 ? "1 thread" : threads + " threads";
    }

    private static String scenario(String name) {
        return "bench/scenarios/" + name + ".yaml";
    }
}
