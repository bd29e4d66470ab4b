package io.rdmasim.sim.subnet;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.SmInfo;
import java.util.function.Predicate;

/** Polls the manager that a standby defers to, and reports when too many polls go unanswered. */
final class MasterWatch {
    private final SmSettings.Timers timers;
    private final Clock clock;
    private final SmpQueue smps;
    private final DirectedRoute route;
    private final Predicate<SmInfo> isAlive;
    private final Runnable onSilence;
    private final Timer nextPoll;
    private int unanswered;

    MasterWatch(
            MadHost site,
            Clock clock,
            SmSettings.Timers timers,
            DirectedRoute route,
            Predicate<SmInfo> isAlive,
            Runnable onSilence) {
        this.timers = timers;
        this.clock = clock;
        this.route = route;
        this.isAlive = isAlive;
        this.onSilence = onSilence;
        smps = new SmpQueue(site, timers);
        nextPoll = clock.timer(this::poll);
        nextPoll.arm(timers.pollInterval());
    }

    void end() {
        nextPoll.cancel();
        smps.close();
    }

    /** Sends a poll. Only one is outstanding at a time, however short the interval. */
    private void poll() {
        long next = clock.now() + timers.pollInterval();
        unanswered++;
        smps.get(route, SmInfo.ATTRIBUTE, 0, data -> unanswered = isAlive.test(SmInfo.decode(data)) ? 0 : unanswered);
        smps.drain(() -> {
            if (unanswered >= timers.pollRetries()) {
                onSilence.run();
            } else {
                nextPoll.arm(Math.max(0, next - clock.now()));
            }
        });
    }
}
