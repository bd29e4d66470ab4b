package io.rdmasim.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A running {@code rdmasim ibsim}, and Debian's own programs attached to it. */
final class ServedFabric implements AutoCloseable {
    private final Path dir;
    private final Product.Running server;
    private final String port;
    private final List<Process> managers = new ArrayList<>();

    ServedFabric(Path dir, String scenario) throws Exception {
        this.dir = dir;
        server = Product.start(
                "ibsim",
                Files.writeString(dir.resolve("served.yaml"), scenario),
                "--port",
                0,
                "--out",
                dir.resolve("out"));
        Product.await(
                "ibsim is ready",
                () -> Files.readString(server.out()).contains("\n")
                        || !server.process().isAlive());
        assertThat(Files.readString(server.out()))
                .as(Files.readString(server.err()))
                .startsWith("ready on port ");
        port = Files.readString(server.out()).strip().replaceFirst(".* ", "");
    }

    static void requirePrograms() throws IOException {
        Product.require(
                Files.exists(Path.of("/usr/sbin/opensm"))
                        && Files.exists(Path.of("/usr/sbin/ibnetdiscover"))
                        && library().isPresent(),
                "needs opensm, infiniband-diags and libumad2sim0");
    }

    int port() {
        return Integer.parseInt(port);
    }

    /** What a program of infiniband-diags prints. */
    String tool(String host, String command) throws Exception {
        return attempt(host, command).expect(0).out();
    }

    Product.Result attempt(String host, String command) throws Exception {
        return start(host, command).await();
    }

    /** With an empty cache. It writes its log and dumps into the folder of this name. */
    Process opensm(String host, String name, String options) throws Exception {
        Files.createDirectory(dir.resolve(name));
        Process manager = start(
                        host,
                        "OSM_CACHE_DIR=%1$s opensm -d2 -f %2$s/%1$s/log --dump_files_dir %1$s %3$s"
                                .formatted(name, dir, options)
                                .strip())
                .process();
        managers.add(manager);
        return manager;
    }

    String log(String name) throws IOException {
        Path log = dir.resolve(name).resolve("log");
        return Files.exists(log) ? Files.readString(log) : "";
    }

    void awaitLog(String name, String line, int times) throws Exception {
        Product.await(
                name + " has logged " + line,
                () -> log(name).lines().filter(each -> each.contains(line)).count() >= times);
    }

    void type(String line) throws IOException {
        server.process().getOutputStream().write((line + "\n").getBytes(UTF_8));
        server.process().getOutputStream().flush();
    }

    String warnings() throws IOException {
        return Files.readString(server.err());
    }

    /** Ends the run, which must pass, and returns its metrics. */
    JsonNode quit() throws Exception {
        type("quit");
        server.await().expect(0);
        return Json.read(dir.resolve("out/summary.json")).required("metrics");
    }

    @Override
    public void close() {
        managers.forEach(Process::destroyForcibly);
        server.process().destroyForcibly();
        Stream.concat(managers.stream(), Stream.of(server.process()))
                .forEach(process -> process.onExit().join());
    }

    /** Each program leaves a folder where it runs. */
    private Product.Running start(String host, String command) throws IOException {
        Stream<Object> environment = Stream.of(
                "env",
                "-C",
                dir,
                "PATH=/usr/sbin:/usr/bin",
                "LD_PRELOAD=" + library().orElseThrow(),
                "IBSIM_SERVER_NAME=127.0.0.1",
                "IBSIM_SERVER_PORT=" + port,
                "SIM_HOST=" + host);
        return Product.startCommand(
                Stream.concat(environment, Stream.of(command.split(" ", -1))).toArray());
    }

    private static Optional<Path> library() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
            return folders.map(folder -> folder.resolve("umad2sim/libumad2sim.so"))
                    .filter(Files::exists)
                    .findFirst();
        }
    }
}
