package io.rdmasim.sim.subnet;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * The manager's SMPs: a bounded number in flight, the rest waiting their turn. The whole cost of an SMP is paid before it
 * leaves, so that even a wide window lets no Set take effect sooner than the manager could have made it.
 */
final class SmpQueue {
    private record Request(
            DirectedRoute route, int method, int attribute, int modifier, Payload data, Consumer<Payload> then) {}

    private final MadLayer mads;
    private final Port port;
    private final SmSettings.Timers settings;
    private final ArrayDeque<Request> waiting = new ArrayDeque<>();
    private final LongHashSet inFlight = new LongHashSet();
    private final Timer nextSend;
    private int sent;
    private int failures;
    private @Nullable Runnable whenDone;

    SmpQueue(MadHost site, SmSettings.Timers settings) {
        mads = site.mads();
        port = site.port();
        this.settings = settings;
        nextSend = new Clock(site.node(), "subnet manager").timer(() -> {
            send(waiting.remove());
            pump();
        });
    }

    /** {@code then} runs only on success. */
    void get(DirectedRoute route, int attribute, int modifier, Consumer<Payload> then) {
        waiting.add(new Request(route, Mad.GET, attribute, modifier, Payload.EMPTY, then));
    }

    void set(DirectedRoute route, int attribute, int modifier, Payload data, Consumer<Payload> then) {
        waiting.add(new Request(route, Mad.SET, attribute, modifier, data, then));
    }

    /** Sends what is queued and all that the answers add, then runs {@code next}. */
    void drain(Runnable next) {
        whenDone = next;
        pump();
    }

    /** How many SMPs have timed out or been refused since the last call. */
    int takeFailures() {
        int taken = failures;
        failures = 0;
        return taken;
    }

    boolean hasFailures() {
        return failures > 0;
    }

    int sent() {
        return sent;
    }

    /** Nothing more is sent, and nobody hears of the answers. */
    void close() {
        inFlight.forEach(mads::cancel);
        inFlight.clear();
        dropWaiting();
        whenDone = null;
    }

    private void dropWaiting() {
        waiting.clear();
        nextSend.cancel();
    }

    private void pump() {
        if (!nextSend.isArmed() && inFlight.size() < settings.smpsInFlight() && !waiting.isEmpty()) {
            nextSend.arm(settings.smpTime());
        }
        Runnable next = whenDone;
        if (inFlight.isEmpty() && waiting.isEmpty() && next != null) {
            whenDone = null;
            next.run();
        }
    }

    private void send(Request request) {
        long id = mads.newTransactionId();
        inFlight.add(id);
        sent++;
        Mad smp = Smp.directed(request.route, request.method, id, request.attribute, request.modifier, request.data);
        mads.request(
                smp,
                new Path(port.number(), Lid.PERMISSIVE),
                settings.smpTimeout(),
                settings.smpRetries(),
                response -> {
                    inFlight.remove(id);
                    if (response != null && response.status() == Mad.STATUS_OK) {
                        request.then.accept(Smp.data(response));
                    } else {
                        failures++;
                    }
                    if (response == null && port.state() == PortState.DOWN) {
                        // Nothing else can get out either.
                        dropWaiting();
                    }
                    pump();
                });
    }
}
