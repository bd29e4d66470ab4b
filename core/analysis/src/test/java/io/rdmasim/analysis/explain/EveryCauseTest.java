package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Analysed;
import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.api.PortSpace;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.EchoChannel;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.ServerSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.AddrChangeFault;
import io.rdmasim.sim.scenario.fault.CorruptFault;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.GidChangeFault;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.scenario.fault.PauseStormFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Brings about each drop, error completion, reject and rdma_cm error in the model, and checks what it is traced to. */
class EveryCauseTest {
    private static final int PORT = 7000;

    /** What a run has to be told: the kind of its root or the name of its fault, and some words of the chain. */
    private record Told(Rig rig, String root, String words) {}

    @ParameterizedTest
    @EnumSource(DropReason.class)
    void aDropLeadsToWhatCausedIt(DropReason reason) {
        Told told = dropped(reason);
        told.rig.run(3 * SECOND);

        assertTold(told, "(" + reason + ")");
    }

    /** A flush is the result of another error, and the model has no end-to-end contexts. */
    @ParameterizedTest
    @EnumSource(
            value = WcStatus.class,
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SUCCESS", "WR_FLUSH_ERR", "LOC_EEC_OP_ERR"})
    void anErrorCompletionLeadsToTheCheckThatFailed(WcStatus status) {
        Told told = completed(status);
        told.rig.run(3 * SECOND);

        assertTold(told, ", " + status);
    }

    @ParameterizedTest
    @ValueSource(ints = {CmRej.TIMEOUT, CmRej.INVALID_SERVICE_ID, CmRej.STALE_CONNECTION, CmRej.CONSUMER_DEFINED})
    void aRejectLeadsToWhyItWasSent(int reason) {
        Told told = switch (reason) {
            case CmRej.TIMEOUT ->
                new Told(
                        Rig.star(
                                server().on("h1").with(ServerSpec::acceptTime, SECOND),
                                client().on("h2").to("h1").with(ClientSpec::connectTimeout, 100 * MILLISECOND)),
                        "slow-accept",
                        "without accepting it");
            case CmRej.INVALID_SERVICE_ID ->
                new Told(Rig.star(client().on("h2").to("h1")), "no-listener", "nobody listened on port 4420 of h1");
            case CmRej.STALE_CONNECTION ->
                new Told(
                        echo(crash().on("h2").at(SECOND).lasting(MILLISECOND)),
                        "crash",
                        "had started its QP numbers over");
            default -> {
                Rig rig = Rig.star(client().on("h2").to("h1").startingAt(SECOND).with(EchoChannel::port, PORT));
                rig.process("h1")
                        .createId(request -> request.id().reject(new byte[0]))
                        .listen(PORT, 1);
                yield new Told(rig, "closed-by-app", "an app chose to close or refuse");
            }
        };
        told.rig.run(4 * SECOND);

        assertTold(told, "REJ " + reason + " ");
    }

    @ParameterizedTest
    @EnumSource(
            value = CmEvent.Type.class,
            mode = EnumSource.Mode.MATCH_ANY,
            names = {".*_ERROR", "UNREACHABLE", "DISCONNECTED", "DEVICE_REMOVAL", "ADDR_CHANGE"})
    void anRdmaCmErrorLeadsToItsState(CmEvent.Type error) {
        Told told = switch (error) {
            case ADDR_ERROR -> {
                Rig rig = Rig.star();
                rig.process("h2").createId(event -> {}).resolveAddr("nowhere", PORT, SECOND);
                yield new Told(rig, "no-such-address", "no host has the name");
            }
            case ROUTE_ERROR ->
                new Told(
                        echo(sm(partitions(partition(16, 0, hosts(0, 1))))),
                        "no-shared-partition",
                        "h2 and h1 share no partition");
            case CONNECT_ERROR ->
                new Told(
                        Rig.star(
                                server().on("h1").with(ServerSpec::acceptTime, 10 * MILLISECOND),
                                client().on("h2").to("h1"),
                                fault(PauseFault.class)
                                        .on("h2")
                                        .at(5 * MILLISECOND)
                                        .lasting(SECOND),
                                restart().on("h1").at(500 * MILLISECOND)),
                        "restart",
                        "the process on h1 had exited");
            case MULTICAST_ERROR -> {
                Rig rig = Rig.star(portDown().on("h2").at(SECOND));
                rig.process("h2")
                        .events()
                        .createId(PortSpace.UDP, event -> {
                            if (event.type() == CmEvent.Type.ADDR_RESOLVED) {
                                event.id().joinMulticast("239.1.1.1");
                            }
                        })
                        .resolveAddr("239.1.1.1", PORT, SECOND);
                yield new Told(rig, "port-down", "was down from 1.000 s");
            }
            case UNREACHABLE -> new Told(echo(drop(PacketKind.CM_REQ).on("h2")), "drop", "its cm.req was dropped");
            case DISCONNECTED -> new Told(echo(restart().on("h1").at(SECOND)), "restart", "h1 sent a DREQ");
            case DEVICE_REMOVAL ->
                new Told(echo(fault(DeviceRemoveFault.class).on("h2").at(SECOND)), "device-remove", "had been removed");
            case ADDR_CHANGE ->
                new Told(echo(fault(AddrChangeFault.class).on("h2").at(SECOND)), "addr-change", "had moved");
            default -> throw new AssertionError(error);
        };
        told.rig.run((error == CmEvent.Type.UNREACHABLE ? 110 : 3) * SECOND);

        assertTold(told, " " + error);
    }

    private static Told dropped(DropReason reason) {
        return switch (reason) {
            case LINK_DOWN -> new Told(echo(portDown().on("h2").at(SECOND)), "port-down", "was never active again");
            case PORT_INACTIVE ->
                new Told(
                        echo(
                                fault(SmRestartFault.class).on("h0").at(SECOND),
                                portDown().on("h2").at(SECOND).lasting(MILLISECOND)),
                        "sm-restart",
                        "was held in Initialize");
            case NO_ROUTE -> new Told(echo(portDown().on("h1").at(SECOND)), "port-down", "leaf0:2 to h1:1");
            case WRONG_LID -> wrongLid();
            case PFC_WATCHDOG ->
                new Told(
                        echo(
                                ON_ROCE,
                                set(RoceSettings::pfcWatchdog, 100 * MILLISECOND),
                                fault(PauseStormFault.class).on("h1").at(SECOND)),
                        "pause-storm",
                        "the watchdog");
            case NO_QP ->
                pair(QpType.RC, "qp-ended", "the app on h2 had destroyed QP", (a, b) -> {
                    b.qp.destroy();
                    a.send(1, 8);
                });
            case QP_STATE ->
                pair(QpType.RC, "qp-ended", "the app on h2 had reset QP", (a, b) -> {
                    b.qp.modify(QpAttributes.to(QpState.RESET));
                    a.send(1, 8);
                });
            case BAD_QKEY ->
                pair(
                        QpType.UD,
                        "wrong-qkey",
                        "had Q_Key 0x77, and QP 0x11 of h2 has 0x1234",
                        (a, b) -> a.post(datagram(a, b, 0x77, 8)));
            case NO_RECEIVE ->
                pair(
                        QpType.UD,
                        "no-receive",
                        "QP 0x11 of h2 had no receive posted",
                        (a, b) -> a.post(datagram(a, b, Peer.QKEY, 8)));
            case BROKEN_MESSAGE ->
                pair(QpType.UC, "key-deregistered", "the app on h2 had deregistered key", (a, b) -> {
                    b.memory.deregister();
                    a.post(a.write(1, b, 0, 8));
                });
            case NO_AGENT ->
                new Told(
                        echo(fault(SmRestartFault.class).on("h0")),
                        "sm-restart",
                        "the subnet manager on h0 had exited");
            case LOSS -> new Told(echo(loss(1).on("h2").at(SECOND)), "loss", "was acting there");
            case FILTER -> new Told(echo(drop(PacketKind.RC_ACK).on("h1").at(SECOND)), "drop", "was acting there");
            case CRC ->
                new Told(
                        echo(fault(CorruptFault.class)
                                .with(Packets::rate, 1.0)
                                .on("h2")
                                .at(SECOND)),
                        "corrupt",
                        "was acting there");
            case BAD_PKEY ->
                send(Rig.star(sm(partitions(partition(16, 0, hosts(0, 2))))), "wrong-pkey", "admits", step -> {});
            case BUFFER_FULL -> incast();
            case NO_NEIGHBOUR -> noNeighbour();
            case NOT_ROUTABLE ->
                routed("unroutable-gid", "cannot leave its switch", (from, to) -> from.pathTo(to, 0, 0));
            case HOP_LIMIT ->
                routed(
                        "hop-limit",
                        "a hop limit of 2, and the path to h2 is routed through 3 switches",
                        (from, to) -> from.pathTo(to).withHopLimit(2));
            case NO_DEVICE ->
                new Told(
                        echo(
                                drop(PacketKind.CM_DREQ).on("h1"),
                                fault(DeviceRemoveFault.class).on("h1").at(SECOND)),
                        "device-remove",
                        "had been removed");
            case HEAD_OF_QUEUE -> creditLoop();
            case NO_LANE ->
                send(Rig.star(sm(set(ManagerSpec::sl2vl, List.of(0, 15)))), "no-lane", "no working lane", step -> {
                    if (step.mask().contains(QpAttr.AV)) {
                        step.path(step.path().withServiceLevel(1));
                    }
                });
            case NO_GID ->
                new Told(
                        echo(ON_ROCE, fault(GidChangeFault.class).on("h2").at(SECOND)),
                        "gid-change",
                        "had no source address");
            case TOO_LONG ->
                send(
                        Rig.star(set(FabricSettings::mtu, 1024)),
                        "mtu-above-port",
                        "longer than the link's MTU",
                        step -> Peer.override(step, QpAttr.PATH_MTU, 2048));
        };
    }

    private static Told completed(WcStatus status) {
        return switch (status) {
            case LOC_LEN_ERR ->
                pair(
                        QpType.UD,
                        "message-too-long",
                        "had 5000 bytes, and the port's MTU is 4096",
                        (a, b) -> a.post(datagram(a, b, Peer.QKEY, 5000)));
            case LOC_QP_OP_ERR ->
                pair(
                        QpType.RC,
                        "bad-key",
                        "of no window that may be invalidated",
                        (a, b) -> a.post(SendRequest.invalidate(1, a.memory.rkey())));
            case LOC_PROT_ERR ->
                pair(QpType.RC, "key-deregistered", "the app on h1 had deregistered key", (a, b) -> {
                    a.memory.deregister();
                    a.send(1, 8);
                });
            case MW_BIND_ERR ->
                pair(
                        QpType.RC,
                        "bad-work-request",
                        "cannot be bound",
                        (a, b) -> a.post(SendRequest.bind(
                                1, a.pd.allocMw(MemoryWindow.Type.TYPE_2), a.memory, 0, 0, Access.REMOTE_READ)));
            case BAD_RESP_ERR -> {
                Rig rig = Rig.star();
                Peer a = new Peer(rig, "h1", QpType.RC);
                Peer b = new Peer(rig, "h2", QpType.RC);
                Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PATH_MTU, peer == a ? 1024 : 2048));
                a.post(a.read(1, b, 0, 4096));
                yield new Told(rig, "bad-response", "carried 2048 bytes, and QP 0x11 of h1 expected 1024");
            }
            case LOC_ACCESS_ERR ->
                pair(QpType.RC, "bad-key", "of no window that may be invalidated", (a, b) -> {
                    b.receive(1, 0, 8);
                    a.post(SendRequest.send(1, a.memory.sge(0, 8)).withInvalidate(b.memory.rkey()));
                });
            case REM_INV_REQ_ERR ->
                pair(
                        QpType.RC,
                        "read-resources",
                        "5 READs or atomics were outstanding, and max_dest_rd_atomic of QP 0x11 of h2 is 4",
                        (a, b) -> {
                            a.qp.modify(QpAttributes.to(QpState.SQD));
                            a.qp.modify(QpAttributes.to(QpState.SQD).set(QpAttr.MAX_QP_RD_ATOMIC, 8));
                            a.qp.modify(QpAttributes.to(QpState.RTS));
                            IntStream.range(0, 8).forEach(id -> a.post(a.read(id, b, 0, 60_000)));
                        });
            case REM_ACCESS_ERR ->
                pair(
                        QpType.RC,
                        "bad-key",
                        "begins 8 bytes before the region",
                        (a, b) -> a.post(
                                SendRequest.write(1, b.memory.address() - 8, b.memory.rkey(), a.memory.sge(0, 16))));
            case REM_OP_ERR ->
                pair(QpType.RC, "bad-key", "no region on h2 had key 0x7777", (a, b) -> {
                    b.qp.postRecv(1, new Sge(b.memory.address(), 8, 0x7777));
                    a.send(1, 8);
                });
            case RETRY_EXC_ERR ->
                pair(QpType.RC, "qp-ended", "the app on h2 had moved QP 0x11 to ERR", (a, b) -> {
                    b.qp.modify(QpAttributes.to(QpState.ERR));
                    a.send(1, 8);
                });
            case RNR_RETRY_EXC_ERR -> pair(QpType.RC, "no-receive", "h2 had no receive posted", (a, b) -> a.send(1, 8));
            case SUCCESS, WR_FLUSH_ERR, LOC_EEC_OP_ERR -> throw new AssertionError(status);
        };
    }

    /** Checks that a chain has the symptom, and that every such chain has the root. */
    private static void assertTold(Told told, String symptom) {
        List<Failure> shown = Analysed.failures(told.rig).stream()
                .filter(failure -> words(failure).contains(symptom))
                .toList();
        assertThat(shown)
                .as(() -> Analysed.report(Analysed.explanation(told.rig)))
                .anyMatch(failure -> words(failure).contains(told.words))
                .extracting(failure -> failure.cause().root())
                .allMatch(root -> (root.fault() < 0 ? root.kind() : root.summary()).equals(told.root));
    }

    private static String words(Failure failure) {
        return failure.cause().chain().map(cause -> cause.words().get()).collect(Collectors.joining("\n"));
    }

    private static Rig echo(Part... more) {
        return Rig.star(
                server().on("h1"),
                client().on("h2")
                        .to("h1")
                        .startingAt(10 * MILLISECOND)
                        .with(ClientSpec::heartbeat, 200 * MILLISECOND)
                        .with(AckTimeout::timeout, 14),
                all(more));
    }

    private static Told pair(QpType type, String root, String words, BiConsumer<Peer, Peer> action) {
        Rig rig = Rig.star();
        Peer a = new Peer(rig, "h1", type);
        Peer b = new Peer(rig, "h2", type);
        Peer.connect(a, b);
        action.accept(a, b);
        return new Told(rig, root, words);
    }

    private static Told send(Rig rig, String root, String words, Consumer<QpAttributes> change) {
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> change.accept(step));
        a.post(a.write(1, b, 0, 2048));
        return new Told(rig, root, words);
    }

    private static Told routed(String root, String words, BiFunction<Peer, Peer, AhAttributes> path) {
        Rig rig = Rig.on(Generators.leafSpine(2, 1, 2), ON_ROCE);
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (peer == a && step.mask().contains(QpAttr.AV)) {
                step.path(path.apply(a, b));
            }
        });
        a.send(1, 8);
        return new Told(rig, root, words);
    }

    private static SendRequest datagram(Peer from, Peer to, int qkey, int bytes) {
        return SendRequest.datagram(
                1, from.pd.createAh(from.pathTo(to)), to.qp.number(), qkey, from.memory.sge(0, bytes));
    }

    private static Told incast() {
        return new Told(
                Rig.star(
                        ON_ROCE,
                        set(RoceSettings::flowControl, RoceSettings.FlowControl.NONE),
                        app(WriteBwSpec.class)
                                .on(hosts(1, 3))
                                .to("h0")
                                .with(Perftest::bytes, 8_000_000)
                                .with(QpSpec::retryCnt, 0)
                                .with(AckTimeout::timeout, 14)),
                "congestion",
                "more came for that port");
    }

    private static Told noNeighbour() {
        Rig rig = Rig.star(
                ON_ROCE, machines(device(DeviceModel.RXE)), drop(PacketKind.ARP).on("h2"));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        a.connect(b, 0, 18, 3, 0);
        a.send(1, 8);
        rig.run(3 * SECOND);
        return new Told(rig, "drop", "its arp was dropped");
    }

    private static Told creditLoop() {
        return new Told(
                Rig.untraced(
                        Generators.torus(List.of(5), 1),
                        all(IntStream.range(0, 5)
                                .mapToObj(host -> app(WriteBwSpec.class)
                                        .named("w" + host)
                                        .on("h" + host)
                                        .to("h" + (host + 2) % 5)
                                        .startingAt(MILLISECOND)
                                        .with(Perftest::bytes, 10_000_000)
                                        .with(QpSpec::retryCnt, 0)
                                        .with(AckTimeout::timeout, 19))
                                .toArray(Part[]::new))),
                "credit-loop",
                "needed credit");
    }

    /** The manager's new settings give every port other LIDs, while the switch still has its old table for a moment. */
    private static Told wrongLid() {
        Rig rig = Rig.star(fault(SmRestartFault.class)
                .on("h0")
                .at(SECOND)
                .lasting(MILLISECOND)
                .changingManagers(set(ManagerSpec::lmc, 2).and(Timers::routeTime, 100 * MILLISECOND)));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b);
        rig.run(1100 * MILLISECOND);
        b.send(1, 8);
        return new Told(rig, "sm-restart", "had given h1 LID 12 in place of 3");
    }
}
