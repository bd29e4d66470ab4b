package io.rdmasim.sim.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import java.util.List;
import org.junit.jupiter.api.Test;

class NodeHistoryTest {
    @Test
    void theBinsWidenAndLoseNothing() {
        NodeHistory history = new NodeHistory(2);

        for (int second = 0; second < 3600; second++) {
            history.add(1, second * Time.SECOND, 1);
        }

        assertThat(history.bins()).hasSizeBetween(64, 128);
        assertThat(history.bins().values().stream()
                        .mapToLong(amounts -> amounts[1])
                        .sum())
                .isEqualTo(3600);
    }

    @Test
    void historiesOfDifferentWidthsAddUpInEitherOrder() {
        NodeHistory early = new NodeHistory(2);
        NodeHistory late = new NodeHistory(2);
        early.add(0, 20 * Time.MILLISECOND, 5);
        late.add(1, 2 * Time.SECOND, 7);

        for (List<NodeHistory> parts : List.of(List.of(early, late), List.of(late, early))) {
            NodeHistory sum = new NodeHistory(2);
            parts.forEach(sum::addAll);

            assertThat(sum.width()).isEqualTo(16 * Time.MILLISECOND);
            assertThat(sum.bins()).containsOnlyKeys(1, 125);
            assertThat(sum.bins().get(1)).containsExactly(5, 0);
            assertThat(sum.bins().get(125)).containsExactly(0, 7);
        }
    }

    @Test
    void anAmountIsSpreadByTheTimeThatEachBinHolds() {
        NodeHistory history = new NodeHistory(1);
        history.widenTo(16 * Time.MILLISECOND);

        history.spread(0, 8 * Time.MILLISECOND, 40 * Time.MILLISECOND, 100);

        assertThat(history.bins().values().stream().map(amounts -> amounts[0])).containsExactly(25L, 50L, 25L);
    }
}
