package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class ServeTest {
    @Test
    void aPortThatIsTakenIsNamed() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            // The server does not get as far as its broker, so that address need only be one of this test's.
            int port = taken.getLocalPort();
            assertThat(rdmasim("serve", "--port", port, "--kafka", "127.0.0.1:" + port)
                            .expect(3)
                            .err())
                    .contains("error: cannot start the server", Integer.toString(port));
        }
    }
}
