package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import io.rdmasim.sim.wire.PortState;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Feeds the explainer events that no run has made, so that each test shows exactly what a diagnosis rests on. */
class ExplainerTest {
    private final Topology topology = Generators.star(2, 1);
    private final int server = topology.hosts().get(0).id();
    private final int client = topology.hosts().get(1).id();
    private final Side clientSide = new Side(Address.ofNode(server), 7, 9, 0x11, 0x22, MILLISECOND, MILLISECOND);

    @Test
    void aFaultIsUnderstoodByItsEffectWhateverItsName() {
        Failure failure = only(
                Symptom.LOST,
                new FaultEvent.Begin(SECOND, client, 4, "oom-kill", FaultEffect.PROCESS_EXIT),
                new ConnectionEvent.Lost(SECOND, client, 0, 0, Ending.PROCESS_EXIT, clientSide));

        assertThat(words(failure))
                .containsExactly(
                        "h1 lost connection 0 to h0 at 1.000 s: PROCESS_EXIT",
                        "the process on h1 had exited at 1.000 s, by fault 4 (oom-kill)");
    }

    @Test
    void aCompletionErrorIsFollowedThroughTheTransportToThePulledCable() {
        Failure failure = only(
                Symptom.COMPLETION_ERROR,
                new FaultEvent.LinkCut(SECOND, client, 0, "port-down", FaultEffect.CABLE_PULL, 1),
                drop(0x22),
                new RcEvent.RetriesSpent(3 * SECOND, client, 5, 8, 2 * SECOND, false, clientSide),
                new VerbsEvent.CompletionError(3 * SECOND, client, WcStatus.RETRY_EXC_ERR, 0, clientSide),
                new FabricEvent.PortStateChanged(4 * SECOND, client, 1, PortState.ACTIVE));

        assertThat(failure.cause().chain().map(Cause::mechanism))
                .containsExactly("wc.error", "rc.retries_spent", "dropped", "link-down");
        assertThat(failure.cause().root().title()).isEqualTo("fault 0 (port-down)");
        assertThat(failure.cause().chain().map(Cause::remedy)).anyMatch(remedy -> remedy.contains("qp.retry_cnt"));
    }

    @Test
    void theDropsOfAnotherQueuePairExplainNothing() {
        Failure failure = only(
                Symptom.STALL,
                new FaultEvent.LinkCut(SECOND, client, 0, "port-down", FaultEffect.CABLE_PULL, 1),
                drop(0x33),
                new FabricEvent.PortStateChanged(3 * SECOND, client, 1, PortState.ACTIVE),
                new RcEvent.Stall(60 * SECOND, client, 5, 8, 59 * SECOND, false, clientSide));

        assertThat(failure.cause().root()).isEqualTo(Root.UNKNOWN);
    }

    @Test
    void anEventThatIsNoFailureIsNotTakenForTheCauseOfARej() {
        Side unanswered = new Side(Address.ofNode(server), 7, 0, 0x11, 0, MILLISECOND, MILLISECOND);
        Failure failure = only(
                Symptom.REJECT,
                new RcEvent.NotReady(SECOND, client, 0, 1, MILLISECOND, unanswered),
                new IbCmEvent.RejSent(SECOND, client, 0, CmRej.TIMEOUT, Address.ofNode(server), 7));

        assertThat(failure.cause().chain().map(Cause::mechanism)).containsExactly("cm.rej", "unknown");
    }

    @Test
    void aRefusedAttemptIsTracedToTheListenerThatCameLate() {
        Failure failure = only(
                Symptom.FAILED_ATTEMPT,
                new IbCmEvent.Refused(SECOND, server, IbCmEvent.Refusal.NO_LISTENER, 4420, Address.ofNode(client), 7),
                new ConnectionEvent.Failed(SECOND + 1, client, 0, 0, Ending.REJECTED, clientSide),
                new IbCmEvent.Listen(2 * SECOND, server, 4420));

        assertThat(failure.cause().root().kind()).isEqualTo("listener-late");
        assertThat(words(failure)).contains("nobody listened on port 4420 of h0 at 1.000 s, nor until 2.000 s");
    }

    private Event drop(int toQp) {
        return new PacketEvent.Dropped(
                2 * SECOND,
                client,
                1,
                DropReason.LINK_DOWN,
                new PacketEvent.Headers(PacketKind.RC_SEND, Address.ofNode(client), Address.ofNode(server), 0, toQp, 5),
                -1);
    }

    private Failure only(Symptom symptom, Event... events) {
        Explainer explainer = new Explainer(topology);
        Stream.of(events).forEach(explainer);
        List<Failure> found = explainer.explain(node -> true).groups().stream()
                .flatMap(group -> group.failures().stream())
                .filter(failure -> failure.symptom() == symptom)
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    private static List<String> words(Failure failure) {
        return failure.cause().chain().map(cause -> cause.words().get()).toList();
    }
}
