package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Gid;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.InformInfo;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
        Rig rig = Rig.on("topology: 'fat-tree:8'", "faults: [{do: loss, hosts: h5, rate: " + loss + "}]");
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
        Rig rig = Rig.on("topology: 'fat-tree:4'", "");
        int leaf = rig.node("leaf3").port(0).lid();
        assertThat(table(rig, SaRecord.LINK.attribute(), FIRST_COMPONENT, lid(leaf)))
                .hasSize(4)
                .contains(SaRecord.link(leaf, 2, rig.node("h7").port(1).lid(), 1));
        assertThat(table(rig, SaRecord.NODE.attribute(), FIRST_COMPONENT, lid(999)))
                .isEmpty();
        PortInfo manager = PortInfo.decode(Payload.wrap(new byte[64])).set(PortInfo.Field.CAPABILITIES, PortInfo.IS_SM);
        rig.inject("{do: port-down, hosts: h15}");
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
                "topology: 'leaf-spine:leaves=2,spines=2,hosts=4'",
                "sm: {lmc: 1}\nfaults: [{do: port-down, links: 'leaf0:5', for: 0s, set: {rate: 4xQDR}}]");
        rig.run(SECOND);
        Port from = rig.node("h5").port(1);
        Port to = rig.node("h1").port(1);
        Payload ends = new PathRecord(0, Gid.of(to.guid()), Gid.of(from.guid()), 0, 0, 0, 0, 0, 0, 0, 0, 0).encode();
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
        Rig rig = Rig.on("topology: 'star:6'", "");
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
        Rig rig = Rig.on("topology: 'star:6'", "");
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
            rig.inject("{do: port-down, hosts: h2, for: 1s}");
            rig.run(2 * SECOND);
            assertThat(heard).containsExactly("128", "65 h2", "128", "64 h2");
        }
    }

    /** 1,600 routes at once, from an administrator that answers 200 a second. Each is asked for 11 times in 2 s. */
    private static Rig storm(String machines, String sm) {
        Rig rig = Rig.on("topology: 'star:18'", """
                sm: {query_time: 5ms, %s}
                machines: [%s]
                apps: [{app: server, hosts: h1}, {app: client, hosts: 'h[2-17]', to: h1, connections: 100, reconnect: {delay: 10s}}]
                """.formatted(sm, machines));
        rig.run(30 * SECOND);
        return rig;
    }

    @Test
    void aStormOfQueriesEndsInRouteErrorsAndTheAdministratorShedsLoad() {
        Rig rig = storm("", "");
        assertThat(rig.events("h9", RdmaCmEvent.Read.class))
                .map(new EventText(rig.topology())::traceLine)
                .anyMatch(line -> line.endsWith("event=ROUTE_ERROR status=-110"));
        assertThat(rig.count("connections.up")).isBetween(1L, 500L);
        assertThat(rig.count("sa.dropped")).isGreaterThan(10_000);
        Rig patient = storm("", "max_queue_time: 0");
        assertThat(patient.count("sa.dropped")).isZero();
        assertThat(patient.count("sa.queue.max")).isGreaterThan(rig.count("sa.queue.max"));
    }

    @Test
    void cachedPathsPreventIt() {
        assertThat(storm("{path_cache: true}", "").resultSoFar().metrics())
                .containsEntry("sa.queries", 16L)
                .containsEntry("connections.up", 1600L)
                .containsEntry("connections.failed", 0L);
    }

    @ParameterizedTest
    @CsvSource({"true, UNREACHABLE", "subscribed, ROUTE_ERROR"})
    void onlyASubscribedCacheLearnsThatAPortHasGone(String caching, String outcome) {
        Rig rig = Rig.star("""
                machines: [{path_cache: %s}]
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, start: 1ms, heartbeat: 1s, qp: {timeout: 10}}]
                faults: [{at: 1s, do: crash, hosts: h1}]
                """.formatted(caching));
        rig.run(200 * SECOND);
        assertThat(rig.events("h2", ConnectionEvent.Failed.class))
                .first()
                .matches(event -> event.why().name().equals(outcome));
    }
}
