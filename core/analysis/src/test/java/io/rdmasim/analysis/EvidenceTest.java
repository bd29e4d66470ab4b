package io.rdmasim.analysis;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Tally;
import java.util.List;
import org.junit.jupiter.api.Test;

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

    private static List<Finding> findings(EvidenceEvent... evidence) {
        return Findings.of(List.of(evidence), node -> "n" + node);
    }
}
