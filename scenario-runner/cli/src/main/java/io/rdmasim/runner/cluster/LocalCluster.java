package io.rdmasim.runner.cluster;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.kafka.WorkBoard;
import io.rdmasim.runtime.InfrastructureException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real broker and the services, as child processes on loopback. One that dies is started again. */
public final class LocalCluster implements Closeable {
    /** The processes start at the same time and may share a few cores, so each adds this to the time that all are given. */
    private static final Duration START_PER_PROCESS = Duration.ofSeconds(45);

    private static final long NEARLY_FULL = 1 << 20;
    private static final int KAFKA_PORT = 9092;
    private static final int RUNNER_PORT = 8080;

    private final ClusterFolder folder;
    private final ClusterPlan plan;
    private final Closeable claim;
    private final String mark;
    private final String kafka;
    private final Member broker;
    private final List<Member> services = new ArrayList<>();
    private final Thread onShutdown = new Thread(this::stop, "cluster-shutdown");
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private @Nullable String runnerUrl;
    private volatile @Nullable String failure;

    public LocalCluster(Path dir, ClusterPlan plan) throws IOException {
        this.plan = plan;
        folder = new ClusterFolder(dir);
        claim = folder.claim();
        mark = folder.newMark();
        Ports ports = new Ports(plan.freePorts());
        int kafkaPort = ports.take(KAFKA_PORT);
        kafka = Ports.LOOPBACK + ":" + kafkaPort;
        BrokerSettings.write(folder.brokerSettings(), folder.brokerData(), kafkaPort, ports.take(KAFKA_PORT + 1));
        String launcher = Installation.script("rdmasim-service");
        broker = new Member(
                "kafka",
                kafka,
                folder.log("kafka"),
                List.of(launcher, "kafka", folder.brokerSettings().toString()),
                Map.of());
        if (plan.withRunner()) {
            runnerUrl = addService("scenario-runner", 1, ports, List.of(Installation.script("rdmasim"), "serve"))
                    .url();
        }
        plan.services()
                .forEach((role, count) -> IntStream.rangeClosed(1, count)
                        .forEach(number ->
                                addService(role.toString(), number, ports, List.of(launcher, role.toString()))));
    }

    public String kafka() {
        return kafka;
    }

    /** Returns when every service has joined its group and answers its health check. */
    public void start() throws IOException {
        System.err.println("starting a Kafka broker and " + services.size() + " services");
        Runtime.getRuntime().addShutdownHook(onShutdown);
        launchAll();
        Deadline deadline = new Deadline(startLimit());
        HttpClient http =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        for (Member service : services) {
            await(deadline, service.role(), () -> isReady(http, service));
        }
        try (Bus bus = new Bus(kafka)) {
            plan.services()
                    .forEach((role, count) ->
                            await(deadline, role.toString(), () -> WorkBoard.hasServices(bus, role, count)));
        }
        describe();
        Thread supervisor = new Thread(this::supervise, "cluster-supervisor");
        supervisor.setDaemon(true);
        supervisor.start();
    }

    /** Waits until the cluster has stopped. Throws if it stopped because a process kept dying. */
    public void awaitEnd() {
        ended.join();
        String cause = failure;
        if (cause != null) {
            throw new InfrastructureException(
                    cause + brokerTrouble().map(trouble -> "; " + trouble).orElse(""));
        }
    }

    /**
     * Explains a broker that has stopped because it cannot write; its clients see only that it is gone. Free space is
     * checked too, because on a full disk the broker cannot log the cause.
     */
    public Optional<String> brokerTrouble() {
        return broker.storageError()
                .map(error ->
                        "the broker cannot write to " + folder.brokerData() + ": " + error.replaceFirst(".*: ", ""))
                .or(() -> Optional.of("the disk of " + folder.brokerData() + " is full")
                        .filter(unused -> broker.log().toFile().getUsableSpace() < NEARLY_FULL));
    }

    @Override
    public void close() throws IOException {
        stop();
        ShutdownHooks.remove(onShutdown);
        claim.close();
    }

    private Member addService(String role, int number, Ports ports, List<String> command) {
        int port = ports.take(RUNNER_PORT + services.size());
        Map<String, String> environment = Map.of(
                "RDMASIM_KAFKA",
                kafka,
                AppClasses.VARIABLE,
                plan.classpath(),
                ProgramDirs.VARIABLE,
                plan.programDirs().toString(),
                "QUARKUS_HTTP_HOST",
                Ports.LOOPBACK,
                "QUARKUS_HTTP_PORT",
                Integer.toString(port));
        Member member = new Member(
                role, "http://" + Ports.LOOPBACK + ":" + port, folder.log(role + "-" + number), command, environment);
        services.add(member);
        return member;
    }

    private Duration startLimit() {
        return START_PER_PROCESS.multipliedBy(members().size());
    }

    private List<Member> members() {
        return Stream.concat(Stream.of(broker), services.stream()).toList();
    }

    private synchronized void launchAll() throws IOException {
        for (Member member : members()) {
            member.start(mark);
        }
    }

    private void await(Deadline deadline, String what, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            for (Member member : members()) {
                if (!member.process().isAlive()) {
                    throw new InfrastructureException("%s exited with status %s while starting; see %s"
                            .formatted(member.role(), member.process().exitValue(), member.log()));
                }
            }
            if (deadline.hasPassed()) {
                throw new InfrastructureException("%s was not ready within %s minutes; see %s"
                        .formatted(what, startLimit().toMinutes(), broker.log().getParent()));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
    }

    private static boolean isReady(HttpClient http, Member service) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(service.url() + "/q/health/ready"))
                .timeout(Duration.ofSeconds(20))
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .handle((response, refused) -> refused == null && response.statusCode() == 200)
                .join();
    }

    private void supervise() {
        try {
            while (restartDead()) {
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        } catch (IOException e) {
            failure = "cannot restart a process of the cluster: " + e.getMessage();
            stop();
        }
    }

    /** Starts again each process that has exited. Returns false once the cluster has been stopped. */
    private synchronized boolean restartDead() throws IOException {
        for (Member member : members()) {
            if (!ended.isDone() && !member.process().isAlive()) {
                if (member.keepsDying()) {
                    failure = member.role() + " keeps exiting; see " + member.log();
                    stop();
                    return false;
                }
                System.err.println("warning: " + member.role() + " exited with status "
                        + member.process().exitValue() + "; starting it again");
                member.start(mark);
                describe();
            }
        }
        return !ended.isDone();
    }

    private synchronized void describe() throws IOException {
        List<ClusterFolder.Entry> processes = members().stream()
                .map(member ->
                        new ClusterFolder.Entry(member.role(), member.process().pid(), member.url()))
                .toList();
        Json.write(folder.description(), new ClusterFolder.Description(kafka, runnerUrl, processes));
    }

    /** Stops the services before the broker, so that they can leave their consumer groups. */
    private synchronized void stop() {
        Processes.stop(services.stream().flatMap(Member::handle).toList(), Duration.ofSeconds(10));
        Processes.stop(broker.handle().toList(), Duration.ofSeconds(20));
        try {
            Files.deleteIfExists(folder.description());
        } catch (IOException e) {
            System.err.println("warning: cannot remove " + folder.description() + ": " + BadInputException.describe(e));
        }
        ended.complete(true);
    }
}
