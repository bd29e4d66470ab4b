package io.rdmasim.analysis.explain;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.FabricEvent;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LidOwnersTest {
    @Test
    void aLidBelongsToTheNodeThatWasLastGivenIt() {
        LidOwners lids = new LidOwners();
        lids.add(new FabricEvent.LidAssigned(10, 1, 1, 4, 1));
        lids.add(new FabricEvent.LidAssigned(20, 1, 1, 4, 1));
        lids.add(new FabricEvent.LidAssigned(30, 2, 1, 5, 0));
        lids.add(new FabricEvent.LidAssigned(40, 1, 1, 4, 1));

        assertThat(LongStream.of(9, 10, 29, 30, 39, 40).map(time -> lids.ownerAt(5, time)))
                .containsExactly(-1L, 1L, 1L, 2L, 2L, 1L);
        assertThat(lids.ownerAt(4, 35)).isEqualTo(1);
        assertThat(lids.ownerAt(6, 35)).isEqualTo(-1);
    }
}
