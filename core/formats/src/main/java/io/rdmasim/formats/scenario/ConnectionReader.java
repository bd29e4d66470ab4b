package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.QpType;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.apps.QpOptions;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.wire.NodeInfo;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads how a built-in app connects: its {@code qp} and its {@code reconnect}. */
final class ConnectionReader {
    private static final List<String> TIMERS = List.of("timeout", "retry_cnt", "rnr_retry", "min_rnr_timer");
    private static final List<String> BY_HAND = List.of("mtu", "server_mtu", "pkey_index", "gid_index");

    /** RoCE v1 and v2 for each of three addresses. */
    private static final int MAX_ROCE_GIDS = 6;

    private final Fabric fabric;
    private final Advice advice;

    ConnectionReader(Fabric fabric, Advice advice) {
        this.fabric = fabric;
        this.advice = advice;
    }

    /** The passive side's retry count comes in the client's REQ. */
    QpOptions passive(Section app) {
        return options(app.orEmpty("qp").section("timeout", "rnr_retry", "min_rnr_timer"), null);
    }

    QpOptions managed(Section app) {
        app.orEmpty("qp").entries().forEach((key, value) -> {
            if (BY_HAND.contains(key)) {
                throw value.error("rdma_cm chooses this itself; it is for apps with 'connect: manual'");
            }
        });
        return options(new Section(app.orEmpty("qp"), TIMERS), null);
    }

    QpOptions manual(Section app, QpType type, OptionalInt usualMtu) {
        Section qp = new Section(
                app.orEmpty("qp"),
                type == QpType.UD
                        ? List.of("pkey_index", "gid_index")
                        : Stream.concat(TIMERS.stream(), BY_HAND.stream()).toList());
        OptionalInt mtu = mtu(qp, "mtu", usualMtu);
        boolean roce = fabric.roce() != null;
        return options(
                qp,
                new QpOptions.Manual(
                        mtu,
                        mtu(qp, "server_mtu", mtu),
                        qp.integer("pkey_index", 0, roce ? 0 : NodeInfo.PARTITIONS - 1, 0),
                        qp.optionalInteger("gid_index", 0, roce ? MAX_ROCE_GIDS - 1 : 0)));
    }

    /** For an app whose other transport settings are its protocol's. */
    OptionalInt ackTimeoutOnly(Section app) {
        return options(app.orEmpty("qp").section("timeout"), null).timeout();
    }

    /** Only a warning, so that --set can move an app from verbs to sockets. */
    void warnOfRnrKeys(Section app) {
        app.orEmpty("qp").entries().forEach((key, value) -> {
            if (key.contains("rnr")) {
                advice.warn(value, "has no effect on sockets, whose credits prevent RNR NAKs");
            }
        });
    }

    static Backoff backoff(Section app, long defaultDelay) {
        Section policy = app.orEmpty("reconnect").section("delay", "backoff", "max_delay", "jitter", "attempts");
        long delay = policy.time("delay", defaultDelay);
        Backoff.Jitter jitter = Backoff.Jitter.PROPORTIONAL;
        double spread = 0;
        Optional<Setting> given = policy.find("jitter");
        if (given.isPresent() && Character.isLetter(given.get().text().charAt(0))) {
            jitter = given.get().choice(List.of("full", "decorrelated")).equals("full")
                    ? Backoff.Jitter.FULL
                    : Backoff.Jitter.DECORRELATED;
        } else {
            spread = policy.number("jitter", 0, 1, 0);
        }
        return new Backoff(
                delay,
                policy.number("backoff", 1, 1000, 1),
                policy.time("max_delay", Math.max(delay, 60 * SECOND)),
                jitter,
                spread,
                policy.find("attempts")
                        .map(value -> value.integer(0, Long.MAX_VALUE))
                        .orElse(Long.MAX_VALUE));
    }

    private OptionalInt mtu(Section qp, String key, OptionalInt fallback) {
        OptionalInt mtu = qp.find(key)
                .map(value -> OptionalInt.of(FabricReader.mtu(value)))
                .orElse(fallback);
        if (qp.find(key).isPresent() && mtu.getAsInt() > fabric.mtu()) {
            throw qp.require(key).error("is above fabric.mtu, which is " + fabric.mtu());
        }
        return mtu;
    }

    private QpOptions options(Section qp, QpOptions.@Nullable Manual manual) {
        OptionalInt timeout = qp.optionalInteger("timeout", 0, 31);
        if (timeout.orElse(0) > 0) {
            advice.checkTimeout(qp.require("timeout"), (4096 * NANOSECOND) << timeout.getAsInt());
        }
        return new QpOptions(
                timeout,
                qp.integer("retry_cnt", 0, 7, 7),
                qp.integer("rnr_retry", 0, 7, 7),
                qp.optionalInteger("min_rnr_timer", 0, 31),
                manual);
    }
}
