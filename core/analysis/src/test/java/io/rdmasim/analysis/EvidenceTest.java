package io.rdmasim.analysis;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Tally;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Findings and invariants, from evidence that no run has made. */
class EvidenceTest {
    @Test
    void aWithdrawnRequestIsAFindingOnlyIfThePeerStumbledOverThatId() {
        EvidenceEvent withdrawn = new EvidenceEvent.RequestWithdrawn(SECOND, 1, 0xabc, -5, SECOND, SECOND / 2);

        assertThat(findings(withdrawn, new EvidenceEvent.AttributesRefused(2 * SECOND, 2, 0xabc, 6)))
                .isEmpty();
        assertThat(findings(new EvidenceEvent.AttributesRefused(2 * SECOND, 2, 0xabc, -5), withdrawn))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.kind()).isEqualTo(Finding.Kind.CONNECT_ABANDONED);
                    assertThat(finding.message()).startsWith("n1 withdrew a request after 1.000 s, 0.500 s of it");
                    assertThat(finding.evidence())
                            .map(Finding.Evidence::observed)
                            .containsExactly("request_withdrawn", "attributes_refused");
                    assertThat(finding.evidence().get(0).values()).containsEntry("address_wait_ps", SECOND / 2);
                });
    }

    @Test
    void aSharedQueueIsStarvedOnceHalfOfItsBuffersAreLost() {
        EvidenceEvent empty = new EvidenceEvent.SrqEmpty(3, 1, 8, 100);
        EvidenceEvent most = new EvidenceEvent.ReceivesLost(1, 1, 8, 0x11, 49);

        assertThat(findings(most, new EvidenceEvent.ReceivesLost(2, 1, 9, 0x12, 1), empty))
                .isEmpty();
        assertThat(findings(most, new EvidenceEvent.ReceivesLost(2, 1, 8, 0x12, 1), empty))
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).contains("has 50 of its 100 buffers left"));
    }

    @Test
    void leakedRequestsOfBothKindsAreCountedAndTheFirstIsNamed() {
        Topology topology = Generators.star(2, 1);
        int host = topology.hosts().get(1).id();
        Tally tally = new Tally();
        tally.evidence().add(new EvidenceEvent.RequestsUnflushed(2 * SECOND, host, 0x12, 3));
        tally.evidence().add(new EvidenceEvent.ReceivesLost(SECOND, host, 8, 0x11, 4));

        assertThat(Invariant.checkAll(tally, topology))
                .filteredOn(check -> check.violations() > 0)
                .containsExactly(
                        new Invariant.Check(
                                Invariant.REQUESTS_LEAKED,
                                7,
                                "on h1 at 1.000000 s, QP 0x11 was destroyed with 4 work requests that no completion will return"));
    }

    @Test
    void aStaleConnectionIsToldWithTheReleaseOfThatIdOnThatNode() {
        EvidenceEvent collision = new EvidenceEvent.QpnCollision(SECOND, 1, 0xabc, 0x11, 7, CmState.DREQ_RCVD);
        long later = SECOND + 2 * MILLISECOND;

        assertThat(findings(collision, new EvidenceEvent.QpnReleased(later, 1, 7)))
                .map(Finding::message)
                .singleElement()
                .asString()
                .contains("QPN 0x11", "in DREQ_RCVD", "released 2.000 ms later");
        assertThat(findings(
                        collision,
                        new EvidenceEvent.QpnReleased(later, 2, 7),
                        new EvidenceEvent.QpnReleased(later, 1, 8)))
                .map(Finding::message)
                .singleElement()
                .asString()
                .contains("never released");
    }

    @Test
    void aRingMismatchCountsOnceForEachHost() {
        assertThat(findings(
                        new EvidenceEvent.RequestAltered(1, 1, 0x11, 260, 384, 2, 64, 0, 0),
                        new EvidenceEvent.RequestAltered(2, 1, 0x12, 260, 384, 2, 64, 0, 0),
                        new EvidenceEvent.CompletionAltered(3, 2, 384, 260, 5, 0, 0, 0)))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.count()).isEqualTo(2);
                    assertThat(finding.message()).contains("On n1 a request", "On n2 a completion", "by 124 bytes");
                });
    }

    @ParameterizedTest
    @CsvSource({"100, 3, 0, 0, 1", "99, 3, 0, 0, 0", "100, 2, 0, 0, 0", "100, 3, 1, 0, 0", "100, 3, 0, 1, 0"})
    void aSleepingWriterHasStalledOnlyIfItCouldSendAndNothingWillWakeIt(
            int idleMs, int credits, int signalled, int unsent, int found) {
        assertThat(findings(new EvidenceEvent.WriterAsleep(
                        SECOND, 1, 1, idleMs * MILLISECOND, credits, 10, 90, 12, signalled, unsent)))
                .hasSize(found);
    }

    private static List<Finding> findings(EvidenceEvent... evidence) {
        return Findings.of(List.of(evidence), node -> "n" + node);
    }
}
