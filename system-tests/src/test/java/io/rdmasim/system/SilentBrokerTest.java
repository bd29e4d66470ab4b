package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.WorkBoard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A broker on a busy machine can take longer to answer than one request waits. */
@Tag("slow")
class SilentBrokerTest {
    @Test
    void aTimeoutOnlyMeansThatTheServicesAreNotThereYet() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Bus bus = new Bus("127.0.0.1:" + silent.getLocalPort())) {
            assertThat(WorkBoard.hasServices(bus, Role.NODE, 1)).isFalse();
        }
    }
}
