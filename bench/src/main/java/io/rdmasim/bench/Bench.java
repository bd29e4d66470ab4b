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
    private static final String STORM = "scenarios/reconnect-storm.yaml";
    private static final String MILLION = "scenarios/million-reconnect.yaml";
    private static final int BARRIER_ROUNDS = 5_000;
    private static final String RELEASE = "release 0.1.0";
    private static final String CHECKOUT = "this checkout";
    private static final int MTU = 4096;

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private final Product product;
    private final Product release;
    private final int repeats;
    private final Map<String, Work> works = new LinkedHashMap<>();

    private Bench(Product product, Product release, int repeats) {
        this.release = release;
        this.product = product;
        this.repeats = repeats;
        works.put("start", this::start);
        works.put("storm", this::storm);
        works.put("packets", this::packets);
        works.put("ns-3", this::ns3);
        works.put("bring-up", this::bringUp);
        works.put("threads", this::threads);
        works.put("idle", this::idle);
        works.put("rounds", this::rounds);
        works.put("programs", () -> RealPrograms.measure(product));
        works.put("million", this::million);
        works.put("million-kafka", this::millionOverKafka);
        works.put("scale", () -> Scale.measure(product));
        works.put("timing", () -> TimingModels.compare(product));
    }

    /** Takes the unpacked archives of this checkout and of the release to compare with, then optionally how often to run each command, and which pieces of work. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> chosen = new ArrayList<>(List.of(args).subList(2, args.length));
        int repeats = !chosen.isEmpty() && chosen.get(0).matches("[1-9]\\d?") ? Integer.parseInt(chosen.remove(0)) : 3;
        Path scratch = Files.createTempDirectory(Path.of("bench", "target"), "runs");
        Bench bench = new Bench(
                new Product(Path.of(args[0], "bin", "rdmasim"), scratch, ""),
                new Product(Path.of(args[1], "bin", "rdmasim"), scratch, ""),
                repeats);
        if (!bench.works.keySet().containsAll(chosen)) {
            System.err.println("usage: bench/run [REPEATS] [" + String.join(" | ", bench.works.keySet()) + "]...");
            System.exit(2);
        }
        // The first run of an installation makes its class archive.
        bench.product.run(scenario("small"));
        bench.release.run(scenario("small"));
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

    private void storm() throws IOException, InterruptedException {
        Table.compare(
                "Connections in a storm",
                repeats,
                () -> connections(RELEASE, release.run(STORM, "--threads", "1")),
                () -> connections(CHECKOUT, product.run(STORM, "--threads", "1")));
    }

    private void packets() throws IOException, InterruptedException {
        Table.compare(
                "Data packets",
                repeats,
                () -> packets(RELEASE, release.run(scenario("packets"), "--threads", "1")),
                () -> packets(CHECKOUT, product.run(scenario("packets"), "--threads", "1")));
    }

    private void ns3() throws IOException, InterruptedException {
        Path ns3 = Peers.buildNs3(product.scratch());
        Table.compare(
                "Data packets",
                repeats,
                () -> Peers.ns3(ns3),
                () -> packets(CHECKOUT, product.run(scenario("packets-ns3"), "--threads", "1")));
    }

    /** Compares what a user gets by default with one thread. */
    private void threads() throws IOException, InterruptedException {
        for (String file :
                List.of(scenario("small"), scenario("idle"), scenario("bring-up"), scenario("packets-ns3"), STORM)) {
            Table.compare(
                    file,
                    repeats,
                    () -> new Row(
                            "1 thread", product.run(file, "--threads", "1").usage(), 1),
                    () -> new Row("the default", product.run(file).usage(), 1));
        }
    }

    private void bringUp() throws IOException, InterruptedException {
        Path topology = product.output("topo", "fat-tree:36", "--format", "ibnetdiscover");
        Table.compare(
                "Subnets brought up",
                repeats,
                () -> new Row("ibsim and opensm", Peers.ibsimWithOpenSm(topology, product.scratch()), 1),
                () -> new Row(CHECKOUT, product.run(scenario("bring-up")).usage(), 1));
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

    /** Runs each once, as it takes minutes. The release needs the larger heap. */
    private void million() throws IOException, InterruptedException {
        Table.compare(
                "Connections",
                1,
                () -> connections(RELEASE, release.with("-Xmx8g").run(MILLION, "--threads", "1")),
                () -> connections(CHECKOUT, product.with("-Xmx4g").run(MILLION, "--threads", "1")));
    }

    private void millionOverKafka() throws IOException, InterruptedException {
        Product.Run here = product.run(MILLION);
        try (Product.Cluster cluster = product.up()) {
            Product.Run there = cluster.run(MILLION);
            if (!there.summary().required("digest").equals(here.summary().required("digest"))) {
                throw new IllegalStateException("the million has another digest over Kafka than in one process");
            }
            Table.compare(
                    "Connections",
                    1,
                    () -> connections("one process", here),
                    () -> connections("three services", there));
            System.out.printf(
                    Locale.ROOT,
                    "%n%,d MB in the run's folder, %,d MB in the broker's log.%n",
                    here.folderBytes() / 1_000_000,
                    Product.bytesUnder(cluster.dir()) / 1_000_000);
        }
    }

    private static Row connections(String label, Product.Run run) {
        return new Row(label, run.usage(), run.metric("connections.up"));
    }

    /** Acknowledgements and MADs do not count. */
    private static Row packets(String label, Product.Run run) {
        return new Row(label, run.usage(), Math.floor(run.metric("bytes.delivered") / MTU));
    }

    private static String scenario(String name) {
        return "bench/scenarios/" + name + ".yaml";
    }
}
