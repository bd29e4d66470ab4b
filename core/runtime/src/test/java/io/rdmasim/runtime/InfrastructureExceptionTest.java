package io.rdmasim.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.Test;

class InfrastructureExceptionTest {
    @Test
    void aFullHeapIsRecognisedWhenClosingRunsOutOfMemoryToo() {
        OutOfMemoryError preallocated = new OutOfMemoryError();
        Throwable thrown = catchThrowable(() -> preallocated.addSuppressed(preallocated));

        assertThat(thrown).isInstanceOf(IllegalArgumentException.class).matches(InfrastructureException::isOutOfMemory);
        assertThat(InfrastructureException.isOutOfMemory(new IllegalArgumentException()))
                .isFalse();
    }
}
