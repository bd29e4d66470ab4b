package io.rdmasim.system;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.WorkBoard;
import io.rdmasim.runtime.InfrastructureException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;

/** Brokers and services that are started by hand, as on a Kafka cluster that is not our own. */
final class ManualCluster {
    private final Map<String, Product.Running> processes = new LinkedHashMap<>();
    private final Set<Integer> ports = new HashSet<>();

    /** Below the ephemeral range, so that no outgoing connection takes it before its process has bound it. */
    int freePort() {
        return new SplittableRandom()
                .ints(15_000, 32_000)
                .filter(port -> ports.add(port) && isFree(port))
                .findFirst()
                .orElseThrow();
    }

    /** {@code script} is one of the archive's bin folder. */
    void start(String name, List<String> environment, String script, Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(List.of("env"));
        command.addAll(environment);
        command.add(Product.executable().resolveSibling(script));
        command.addAll(List.of(arguments));
        processes.put(name, Product.startCommand(command.toArray()));
    }

    /** Starts a single broker with Kafka's default settings, and returns its address once it answers. */
    String startBroker(Path data) throws Exception {
        String address = "127.0.0.1:" + freePort();
        Path properties =
                Files.writeString(data.resolveSibling("broker.properties"), """
                process.roles=broker,controller
                node.id=1
                log.dirs=%s
                listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%s
                controller.quorum.voters=1@127.0.0.1:%<s
                controller.listener.names=CONTROLLER
                """.formatted(data, address, freePort()));
        start("kafka", List.of(), "rdmasim-service", "kafka", properties);
        try (Bus bus = new Bus(address)) {
            Product.await(
                    "the broker answers",
                    () -> bus.admin()
                            .listTopics()
                            .names()
                            .toCompletionStage()
                            .handle((names, failure) -> failure == null)
                            .toCompletableFuture()
                            .get());
        }
        return address;
    }

    Product.Running get(String name) {
        return Objects.requireNonNull(processes.get(name));
    }

    void awaitServices(Bus bus) throws Exception {
        for (Role role : Role.values()) {
            Product.await(role + " has joined", () -> hasJoined(bus, role));
        }
    }

    void down() throws Exception {
        processes.values().forEach(running -> running.process().destroyForcibly());
        for (Product.Running running : processes.values()) {
            running.await();
        }
    }

    private static boolean hasJoined(Bus bus, Role role) {
        try {
            return !Objects.requireNonNullElse(WorkBoard.services(bus, role), List.of())
                    .isEmpty();
        } catch (InfrastructureException stillStarting) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException inUse) {
            return false;
        }
    }
}
