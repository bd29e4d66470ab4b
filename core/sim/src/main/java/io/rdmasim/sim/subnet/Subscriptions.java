package io.rdmasim.sim.subnet;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.InformInfo;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.SaMad;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The SA's InformInfo subscriptions to traps. A subscription ends when its port leaves the subnet. OpenSM ends it only
 * with the option drop_event_subscriptions (drop_mgr_remove_port).
 */
final class Subscriptions {
    private record Subscription(long portGuid, InformInfo wanted) {}

    private final MadHost site;
    private final SmSettings.Timers timers;
    private final Map<Subscription, Path> subscribers = new LinkedHashMap<>();
    private @Nullable Subnet announced;

    Subscriptions(MadHost site, SmSettings.Timers timers) {
        this.site = site;
        this.timers = timers;
    }

    Mad answer(Mad request, Path from) {
        InformInfo asked = InformInfo.decode(SaMad.record(request));
        SubnetPort port = announced == null ? null : announced.endPortAt(from.lid());
        if (port == null) {
            return SaMad.response(request, SaMad.STATUS_INVALID, List.of());
        }
        Subscription subscription = new Subscription(port.guid, new InformInfo(asked.subject(), asked.trap(), true));
        if (asked.subscribe()) {
            subscribers.put(subscription, from);
        } else if (subscribers.remove(subscription) == null) {
            return SaMad.response(request, SaMad.STATUS_INVALID, List.of());
        }
        return SaMad.response(request, Mad.STATUS_OK, List.of(asked.encode()));
    }

    void announce(Subnet current) {
        Subnet before = announced;
        announced = current;
        subscribers.keySet().removeIf(subscription -> current.endPort(subscription.portGuid) == null);
        if (before != null && !subscribers.isEmpty()) {
            reportMissing(before, current, Notice.PORT_OUT_OF_SERVICE);
            reportMissing(current, before, Notice.PORT_IN_SERVICE);
        }
    }

    void report(Notice notice) {
        subscribers.forEach((subscription, path) -> {
            if (subscription.wanted.covers(notice)) {
                Mad report =
                        SaMad.request(Mad.REPORT, site.mads().newTransactionId(), Notice.ATTRIBUTE, 0, notice.encode());
                site.node().recorder().count(Counter.SA_REPORTS);
                site.mads().request(report, path, timers.smpTimeout(), timers.smpRetries(), response -> {});
            }
        });
    }

    private void reportMissing(Subnet one, Subnet other, int trap) {
        one.endPorts.stream()
                .filter(port -> other.endPort(port.guid) == null)
                .forEach(port -> report(new Notice(trap, site.port().lid(), Gid.of(port.guid), 0)));
    }
}
