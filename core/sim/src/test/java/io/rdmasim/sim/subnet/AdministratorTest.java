package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.ReconnectSpec;
import io.rdmasim.sim.scenario.fault.LinkChange;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import io.rdmasim.sim.wire.InformInfo;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.SaMad;
import io.rdmasim.sim.wire.SaRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdministratorTest {
    private static final long FIRST_COMPONENT = 1;

    private static MadHost kernel(Rig rig, String host) {
        List<MadHost> booted = new ArrayList<>();
        ((Hca) rig.node(host)).install(booted::add);
        return booted.get(0);
    }

    private static Mad ask(Rig rig, int method, int attribute, long components, Payload record) {
        MadHost host = kernel(rig, "h5");
        List<Mad> answers = new ArrayList<>();
        host.mads()
                .request(
                        SaMad.request(method, host.mads().newTransactionId(), attribute, components, record),
                        new Path(1, host.port().smLid()),
                        SECOND,
                        10,
                        answers::add);
        rig.run(60 * SECOND);
        assertThat(answers).singleElement().isNotNull();
        return answers.get(0);
    }

    private static List<Payload> table(Rig rig, int attribute, long components, Payload record) {
        return SaMad.records(ask(rig, Mad.GET_TABLE, attribute, components, record));
    }

    private static Payload lid(int lid) {
        return SaRecord.link(lid, 0, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.01})
    void longTablesArriveWholeThroughLoss(double loss) {
        Rig rig = Rig.on(fatTree(8), loss(loss).on("h5"));
        assertThat(table(rig, SaRecord.NODE.attribute(), 0, Payload.EMPTY))
                .map(record -> new String(record.slice(44, 64).toArray(), UTF_8).trim())
                .containsExactlyInAnyOrderElementsOf(
                        rig.topology().nodes().stream().map(NodeSpec::name).toList());
        assertThat(table(rig, SaRecord.LINK.attribute(), 0, Payload.EMPTY))
                .hasSize(2 * 384)
                .doesNotHaveDuplicates();
        assertThat(table(rig, SaRecord.PORT.attribute(), 0, Payload.EMPTY)).hasSize(128 + 80 * 9);
        assertThat(rig.count("packets.dropped.loss") > 0).isEqualTo(loss > 0);
    }

    @Test
    void componentsSelectRecordsAndAGetNeedsExactlyOne() {
        Rig rig = Rig.on(fatTree(4));
        int leaf = rig.node("leaf3").port(0).lid();
        assertThat(table(rig, SaRecord.LINK.attribute(), FIRST_COMPONENT, lid(leaf)))
                .hasSize(4)
                .contains(SaRecord.link(leaf, 2, rig.node("h7").port(1).lid(), 1));
        assertThat(table(rig, SaRecord.NODE.attribute(), FIRST_COMPONENT, lid(999)))
                .isEmpty();
        PortInfo manager = PortInfo.decode(Payload.wrap(new byte[64])).set(PortInfo.Field.CAPABILITIES, PortInfo.IS_SM);
        rig.inject(portDown().on("h15"));
        rig.run(SECOND);
        assertThat(table(rig, SaRecord.PORT.attribute(), 1 << 7, SaRecord.port(0, 0, manager)))
                .map(record -> PortInfo.decode(record.slice(4, 64)).lid())
                .containsExactly(1);

        assertThat(ask(rig, Mad.GET, SaRecord.NODE.attribute(), FIRST_COMPONENT, lid(leaf))
                        .status())
                .isEqualTo(Mad.STATUS_OK);
        assertThat(ask(rig, Mad.GET, SaRecord.NODE.attribute(), FIRST_COMPONENT, lid(999))
                        .status())
                .isEqualTo(SaMad.STATUS_NO_RECORDS);
        assertThat(ask(rig, Mad.GET, SaRecord.LINK.attribute(), FIRST_COMPONENT, lid(leaf))
                        .status())
                .isEqualTo(SaMad.STATUS_TOO_MANY_RECORDS);
        assertThat(ask(rig, Mad.GET_TABLE, PathRecord.ATTRIBUTE, 0, Payload.EMPTY)
                        .status())
                .isEqualTo(SaMad.STATUS_TOO_FEW_COMPONENTS);
        assertThat(ask(rig, Mad.GET, 0x31, 0, Payload.EMPTY).status()).isEqualTo(Mad.STATUS_UNSUPPORTED);
    }

    @Test
    void aPathHasTheRateOfItsSlowestLinkAndThereIsOneForEachLid() {
        Rig rig = Rig.on(
                leafSpine(2, 2, 4),
                sm(set(ManagerSpec::lmc, 1)),
                portDown().onCable("leaf0", 5).lasting(0).with(LinkChange::rate, LinkRate.of(4, LaneSpeed.QDR)));
        rig.run(SECOND);
        Port from = rig.node("h5").port(1);
        Port to = rig.node("h1").port(1);
        Payload ends = new PathRecord(0, Gid.of(to.guid()), Gid.of(from.guid()), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0).encode();
        List<PathRecord> paths =
                table(rig, PathRecord.ATTRIBUTE, PathRecord.BY_SGID | PathRecord.BY_DGID, ends).stream()
                        .map(PathRecord::decode)
                        .toList();
        assertThat(paths)
                .map(path -> List.of(path.slid(), path.dlid()))
                .containsExactly(List.of(from.lid(), to.lid()), List.of(from.lid() + 1, to.lid() + 1));
        assertThat(paths).map(PathRecord::rate).as("40 and 100 Gb/s").containsExactlyInAnyOrder(7, 16);
        assertThat(table(rig, PathRecord.ATTRIBUTE, PathRecord.BY_SGID, ends)).hasSize(2 * 12);
    }

    @Test
    void membersOfGroupsAreListed() {
        Rig rig = Rig.on(star(6));
        MemberRecord member = new MemberRecord(
                new Gid(0xff12_4001_ffff_0000L, 7),
                Gid.of(rig.node("h5").port(1).guid()),
                9,
                0,
                0);
        ask(rig, Mad.SET, MemberRecord.ATTRIBUTE, 7, member.encode());
        assertThat(table(rig, MemberRecord.ATTRIBUTE, FIRST_COMPONENT, member.encode()))
                .map(MemberRecord::decode)
                .containsExactly(new MemberRecord(member.group(), member.port(), 9, 0xc000, 4096));
    }

    @Test
    void aSubscriberHearsOfPortsAndLinksUntilItLeaves() {
        Rig rig = Rig.on(star(6));
        MadHost host = kernel(rig, "h5");
        List<String> heard = new ArrayList<>();
        host.mads().register(MadLayer.REPORTS, (report, from) -> {
            Notice notice = Notice.decode(SaMad.record(report));
            heard.add(notice.trap()
                    + (notice.subject().guid() == rig.node("h2").port(1).guid() ? " h2" : ""));
            host.mads().send(SaMad.response(report, Mad.STATUS_OK, List.of()), from);
        });
        for (boolean subscribe : List.of(true, false)) {
            ask(
                    rig,
                    Mad.SET,
                    InformInfo.ATTRIBUTE,
                    0,
                    new InformInfo(Gid.ZERO, InformInfo.ANY_TRAP, subscribe).encode());
            rig.inject(portDown().on("h2").lasting(SECOND));
            rig.run(2 * SECOND);
            assertThat(heard).containsExactly("128", "65 h2", "128", "64 h2");
        }
    }

    /** 1,600 routes at once, from an administrator that answers 200 a second. Each is asked for 11 times in 2 s. */
    private static Rig storm(Keys machines, Keys sm) {
        Rig rig = Rig.on(
                star(18),
                sm(set(Timers::queryTime, 5 * MILLISECOND).and(sm)),
                machines(machines),
                server().on("h1"),
                client().on(hosts(2, 17))
                        .to("h1")
                        .with(ClientSpec::connections, 100)
                        .with(ReconnectSpec::delay, 10 * SECOND));
        rig.run(30 * SECOND);
        return rig;
    }

    @Test
    void aStormOfQueriesEndsInRouteErrorsAndTheAdministratorShedsLoad() {
        Rig rig = storm(DEFAULTS, DEFAULTS);
        assertThat(rig.events("h9", RdmaCmEvent.Read.class))
                .anyMatch(read -> read.event() == CmEvent.Type.ROUTE_ERROR && read.status() == -110);
        assertThat(rig.count("connections.up")).isBetween(1L, 500L);
        assertThat(rig.count("sa.dropped")).isGreaterThan(10_000);
        Rig patient = storm(DEFAULTS, set(Timers::maxQueueTime, 0));
        assertThat(patient.count("sa.dropped")).isZero();
        assertThat(patient.count("sa.queue.max")).isGreaterThan(rig.count("sa.queue.max"));
    }

    @Test
    void cachedPathsPreventIt() {
        assertThat(storm(set(Machine::pathCache, true), DEFAULTS).resultSoFar().metrics())
                .containsEntry("sa.queries", 16L)
                .containsEntry("connections.up", 1600L)
                .containsEntry("connections.failed", 0L);
    }

    static Stream<Arguments> caches() {
        return Stream.of(
                Arguments.of(true, "UNREACHABLE"), Arguments.of(Machine.Subscription.SUBSCRIBED, "ROUTE_ERROR"));
    }

    @ParameterizedTest
    @MethodSource("caches")
    void onlyASubscribedCacheLearnsThatAPortHasGone(Object caching, String outcome) {
        Rig rig = Rig.star(
                machines(set(Machine::pathCache, caching)),
                server().on("h1"),
                client().on("h2")
                        .to("h1")
                        .startingAt(MILLISECOND)
                        .with(ClientSpec::heartbeat, SECOND)
                        .with(AckTimeout::timeout, 10),
                crash().on("h1").at(SECOND));
        rig.run(200 * SECOND);
        assertThat(rig.events("h2", ConnectionEvent.Failed.class))
                .first()
                .matches(event -> event.why().name().equals(outcome));
    }
}
