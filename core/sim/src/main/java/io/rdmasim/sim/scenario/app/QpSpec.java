package io.rdmasim.sim.scenario.app;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.host.verbs.GidTable;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The key {@code qp} of a built-in app. Apps that take only some of its keys use the nested records. */
public record QpSpec(
        @Inline AckTimeout ack,

        @Key(
                fallback = "7",
                min = 0,
                max = 7,
                doc = "How often a request is sent again after a timeout. A server takes this from the client's"
                        + " REQ.")
        int retryCnt,

        @Inline Rnr rnr,

        @Inline Qos qos,

        @Key(
                unit = Unit.MTU,
                absent = "the port's; `1024` for `rc-pingpong`",
                doc = "The path MTU. This key, `server_mtu`, `pkey_index` and `gid_index` are only for queue"
                        + " pairs that are connected by hand.")
        OptionalInt mtu,

        @Key(
                unit = Unit.MTU,
                absent = "`mtu`",
                doc = "The path MTU of the passive side, which lets the two sides differ.")
        OptionalInt serverMtu,

        @Inline Addressing addressing) {
    static final String DOC = "Sets attributes of the queue pairs; see [`qp`](#qp).";

    /** The local ACK timeout. */
    public record AckTimeout(
            @Key(
                    min = 0,
                    max = 31,
                    absent = "19, from the path; 14 if connected by hand; 20 for `collective`",
                    doc = "The ACK timeout is 4.096 \u00b5s \u00d7 2^timeout. With `0` it never expires.")
            OptionalInt timeout) {

        OptionalInt checked(Source source) {
            if (timeout.orElse(0) > 0) {
                source.checkTimeout("qp.timeout", (4096 * NANOSECOND) << timeout.getAsInt());
            }
            return timeout;
        }
    }

    /** The quality of service that a queue pair asks for. */
    public record Qos(
            @Key(
                    fallback = "0",
                    min = 0,
                    max = TrafficClass.MAX,
                    doc =
                            "The [traffic class](roce.md#traffic-classes), which is rdma_cm's type of service. On RoCE v2 the priority is this divided by 32. With rdma_cm a server takes it from the client's REQ.")
            int trafficClass) {}

    /** What happens when a send finds no receive posted. */
    public record Rnr(
            @Key(
                    fallback = "7",
                    min = 0,
                    max = 7,
                    doc = "How often the peer may retry a send that finds no receive posted here. `7` means without"
                            + " end.")
            int rnrRetry,

            @Key(
                    min = 0,
                    max = 31,
                    absent = "0, which is 655 ms; 12 if connected by hand",
                    doc = "How long the peer must wait before it retries a send that found no receive posted here,"
                            + " in the encoding of the RNR NAK timer.")
            OptionalInt minRnrTimer) {

        /** This is only a warning, so that {@code --set} can move an app from verbs to sockets. */
        static void warnOnSockets(Source source) {
            Stream.of("qp.rnr_retry", "qp.min_rnr_timer")
                    .filter(source::gives)
                    .forEach(key -> source.warn(key, "has no effect on sockets, whose credits prevent RNR NAKs"));
        }
    }

    /** The entries of the port's tables that a queue pair uses. */
    public record Addressing(
            @Key(
                    fallback = "0",
                    min = 0,
                    max = NodeInfo.PARTITIONS - 1,
                    doc = "The index of the P_Key that both sides use. RoCE has only index 0.")
            int pkeyIndex,

            @Key(
                    min = 0,
                    max = GidTable.ROCE_LENGTH - 1,
                    absent = "none on InfiniBand; on RoCE what rdma_cm would use",
                    doc = "The index of the source GID. With one, packets carry a GRH. InfiniBand has only index 0.")
            OptionalInt gidIndex) {

        QpOptions.Manual withMtus(OptionalInt mtu, OptionalInt serverMtu, AppResolver app) {
            if (app.fabric().roce() != null) {
                app.within("qp.pkey_index", pkeyIndex, 0, 0, "as RoCE has one P_Key");
            } else {
                app.within("qp.gid_index", gidIndex.orElse(0), 0, 0, "as an InfiniBand port has one GID");
            }
            return new QpOptions.Manual(mtu, serverMtu, pkeyIndex, gidIndex, ManagementChannels::new);
        }
    }

    /** For queue pairs that rdma_cm connects. */
    QpOptions managed(Source source) {
        for (String key : List.of("qp.mtu", "qp.server_mtu", "qp.pkey_index", "qp.gid_index")) {
            if (source.gives(key)) {
                throw source.error(key, "rdma_cm chooses this itself; it is for apps with 'connect: manual'");
            }
        }
        return new QpOptions(ack.checked(source), retryCnt, rnr.rnrRetry, rnr.minRnrTimer, qos.trafficClass, null);
    }

    /** For queue pairs that the app connects by hand. An empty {@code usualMtu} stands for the port's. */
    QpOptions manual(AppResolver app, OptionalInt usualMtu) {
        requireFits(mtu, "qp.mtu", app);
        requireFits(serverMtu, "qp.server_mtu", app);
        OptionalInt active = mtu.isPresent() ? mtu : usualMtu;
        return new QpOptions(
                ack.checked(app),
                retryCnt,
                rnr.rnrRetry,
                rnr.minRnrTimer,
                qos.trafficClass,
                addressing.withMtus(active, serverMtu.isPresent() ? serverMtu : active, app));
    }

    private static void requireFits(OptionalInt mtu, String key, AppResolver app) {
        if (mtu.orElse(0) > app.fabric().mtu()) {
            throw app.error(key, "is above fabric.mtu, which is " + app.fabric().mtu());
        }
    }
}
