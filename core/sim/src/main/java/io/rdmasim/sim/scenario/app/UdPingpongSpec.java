package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.function.Function;

/** {@code ibv_ud_pingpong}. */
public record UdPingpongSpec(
        @Inline PingpongKeys exchange,

        @Key(
                unit = Unit.BYTES,
                min = 1,
                max = 4096,
                absent = "`1024`, or `fabric.mtu` if that is less",
                doc = "The size of each datagram, which must fit `fabric.mtu`.")
        OptionalInt size,

        @Key(doc = "Takes `traffic_class`, `pkey_index` and `gid_index` of [`qp`](#qp).")
        DatagramQp qp)
        implements AppKind {
    /** A datagram is never sent again, so its queue pair has no timeouts or retries. */
    public record DatagramQp(@Inline QpSpec.Qos qos, @Inline QpSpec.Addressing addressing) {}

    @Override
    public String description() {
        return "is like `ibv_ud_pingpong`, and so waits for ever for a lost datagram.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {

        int bytes = size.orElse(Math.min(PingpongKeys.USUAL_MTU, app.fabric().mtu()));
        if (bytes > app.fabric().mtu()) {
            throw app.error("size", "must be at most " + app.fabric().mtu() + " bytes, which is fabric.mtu");
        }
        OptionalInt mtu = OptionalInt.of(PingpongKeys.USUAL_MTU);
        QpOptions options = new QpOptions(
                OptionalInt.empty(),
                /* retryCount= */ 7,
                /* rnrRetry= */ 7,
                OptionalInt.empty(),
                qp.qos.trafficClass(),
                qp.addressing.withMtus(mtu, mtu, app));
        return exchange.programs(app, QpType.UD, bytes, options);
    }

    @Override
    public boolean usesManagementNetwork() {
        return true;
    }
}
