package io.rdmasim.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The simulators that Debian ships. */
final class Peers {
    private static final String LIBRARY = "umad2sim/libumad2sim.so";

    private Peers() {}

    /** Returns the program. */
    static Path buildNs3(Path scratch) throws IOException, InterruptedException {
        Path program = scratch.resolve("permutation");
        Usage.of(
                new ProcessBuilder(
                        "g++",
                        "-std=c++17",
                        "-O3",
                        "-Wall",
                        "-Wextra",
                        "-Werror",
                        "-o",
                        program.toString(),
                        "bench/ns3/permutation.cc",
                        "-lns3-core",
                        "-lns3-network",
                        "-lns3-internet",
                        "-lns3-point-to-point"),
                scratch.resolve("g++.log"),
                List.of());
        return program;
    }

    /** 2 MB from each host of fat-tree:16. */
    static Table.Row ns3(Path program) throws IOException, InterruptedException {
        Path log = program.resolveSibling("ns3.log");
        Usage usage = Usage.of(new ProcessBuilder(program.toString(), "16", "489"), log, List.of());
        return new Table.Row("ns-3", usage, Long.parseLong(Files.readString(log).strip()));
    }

    /** From the start of ibsim to the end of opensm's first sweep. */
    static Usage ibsimWithOpenSm(Path topology, Path scratch) throws IOException, InterruptedException {
        Path dir = Files.createTempDirectory(scratch, "ibsim").toAbsolutePath();
        String socket = dir.getFileName().toString();
        long startedAt = System.nanoTime();
        ProcessBuilder fabric = new ProcessBuilder(
                "ibsim", "-s", "-n", "-N", "14000", "-S", "1700", "-P", "90000", topology.toString());
        fabric.environment().put("IBSIM_SOCKNAME", socket);
        Process ibsim = fabric.redirectErrorStream(true)
                .redirectOutput(dir.resolve("ibsim.log").toFile())
                .start();
        try {
            while (!Files.readString(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1)
                    .contains(socket + ":ctl")) {
                if (ibsim.waitFor(20, TimeUnit.MILLISECONDS)) {
                    throw new IOException("ibsim has ended; see " + dir);
                }
            }
            double loadingWall = (System.nanoTime() - startedAt) / 1e9;
            double loadingCpu = Usage.cpu(ibsim.toHandle());
            Path log = dir.resolve("opensm.log");
            ProcessBuilder manager = new ProcessBuilder(
                            "/usr/sbin/opensm", "-o", "-e", "-R", "minhop", "-f", log.toString())
                    .directory(dir.toFile());
            manager.environment()
                    .putAll(Map.of(
                            "IBSIM_SOCKNAME",
                            socket,
                            "LD_PRELOAD",
                            library().toString(),
                            "OSM_CACHE_DIR",
                            dir.toString(),
                            "OSM_TMP_DIR",
                            dir.toString()));
            Usage sweep = Usage.of(manager, dir.resolve("output.log"), List.of(ibsim.toHandle()));
            if (!Files.readString(log).contains("SUBNET UP")) {
                throw new IOException("opensm did not bring the subnet up; see " + log);
            }
            return new Usage(loadingCpu + sweep.cpu(), loadingWall + sweep.wall(), sweep.peakMib());
        } finally {
            ibsim.destroyForcibly().waitFor();
        }
    }

    private static Path library() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
            return folders.map(folder -> folder.resolve(LIBRARY))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow(() -> new IOException("install libumad2sim0"));
        }
    }
}
