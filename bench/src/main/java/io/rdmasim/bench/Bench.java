package io.rdmasim.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Times whole commands, each beside its peer in the same run, and prints a Markdown table. */
public final class Bench {
    private static final int BARRIER_ROUNDS = 10_000;

    private final Path launcher;
    private final Path scratch;
    private final int repeats;

    private Bench(Path launcher, Path scratch, int repeats) {
        this.launcher = launcher;
        this.scratch = scratch;
        this.repeats = repeats;
    }

    /** Takes the unpacked archive, and optionally how many times to run each command. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory(Path.of("bench", "target"), "runs");
        Bench bench =
                new Bench(Path.of(args[0], "bin", "rdmasim"), scratch, args.length > 1 ? Integer.parseInt(args[1]) : 3);
        System.out.println("| Work | Run | Wall s | Peak MiB | Per second | Ratio |\n|---|---|--:|--:|--:|--:|");
        bench.onThreads("packets", "packets.delivered");
        Measurement inProcess = bench.onThreads("connections", "connections.established");
        bench.overKafka(inProcess);
    }

    /** Returns the run on one thread, which is the peer. The two alternate, so that a busy spell hits both. */
    private Measurement onThreads(String work, String metric) throws IOException, InterruptedException {
        List<Measurement> one = new ArrayList<>();
        List<Measurement> two = new ArrayList<>();
        for (int i = 0; i < repeats; i++) {
            one.add(run(work, List.of(), "--threads", "1"));
            two.add(run(work, List.of(), "--threads", "2"));
        }
        Measurement peer = Measurement.median(one);
        row(work, "1 thread", peer, peer.metric(metric), peer.metric(metric) / peer.seconds());
        row(work, "2 threads", Measurement.median(two), peer.metric(metric), peer.metric(metric) / peer.seconds());
        return peer;
    }

    private void overKafka(Measurement inProcess) throws IOException, InterruptedException {
        Path dir = scratch.resolve("cluster");
        command("up", "--detach", "--free-ports", "--dir", dir.toString());
        try {
            JsonNode cluster = Json.read(dir.resolve("cluster.json"));
            String kafka = cluster.path("kafka").asText();
            List<Long> pids =
                    cluster.findValues("pid").stream().map(JsonNode::asLong).toList();
            measureRounds(kafka, pids);
            List<Measurement> runs = new ArrayList<>();
            for (int i = 0; i < repeats; i++) {
                runs.add(run("connections", pids, "--kafka", kafka));
            }
            double connections = inProcess.metric("connections.established");
            row(
                    "connections",
                    "Kafka, 3 services",
                    Measurement.median(runs),
                    connections,
                    connections / inProcess.seconds());
        } finally {
            command("down", "--dir", dir.toString());
        }
    }

    /** The first pass of each only warms the JVMs up. */
    private void measureRounds(String kafka, List<Long> pids) throws IOException, InterruptedException {
        List<Measurement> runs = new ArrayList<>();
        double[] barrier = new double[repeats + 1];
        for (int i = 0; i <= repeats; i++) {
            barrier[i] = BareBarrier.seconds(kafka, "bench-barrier-" + i, BARRIER_ROUNDS);
            runs.add(run("rounds", pids, "--kafka", kafka));
        }
        double peerSeconds = Arrays.stream(barrier).skip(1).sorted().toArray()[repeats / 2];
        double peerRate = BARRIER_ROUNDS / peerSeconds;
        System.out.printf(Locale.ROOT, "| rounds | bare barrier | %.1f | | %,.0f | 1.00 |%n", peerSeconds, peerRate);
        Measurement ours = Measurement.median(runs.subList(1, runs.size()));
        row(
                "rounds",
                "Kafka, 3 services",
                ours,
                ours.summary().path("execution").path("rounds").asDouble(),
                peerRate);
    }

    private Measurement run(String work, List<Long> services, String... options)
            throws IOException, InterruptedException {
        Path out = Files.createTempDirectory(scratch, work);
        List<String> command = new ArrayList<>(
                List.of(launcher.toString(), "run", "bench/scenarios/" + work + ".yaml", "--out", out.toString()));
        command.addAll(List.of(options));
        return Measurement.take(command, out, services);
    }

    private void command(String... arguments) throws IOException, InterruptedException {
        List<String> command = Stream.concat(Stream.of(launcher.toString()), Arrays.stream(arguments))
                .toList();
        if (new ProcessBuilder(command)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException(String.join(" ", command) + " failed");
        }
    }

    private static void row(String work, String how, Measurement run, double count, double peerRate) {
        double rate = count / run.seconds();
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.1f | %,d | %,.0f | %.2f |%n",
                work,
                how,
                run.seconds(),
                run.peakKib() / 1024,
                rate,
                rate / peerRate);
    }
}
