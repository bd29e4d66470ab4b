package io.rdmasim.programs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.linux.ProgramException;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A private folder with the shim, the launcher, and the socket that new threads connect to. */
final class ShimListener implements AutoCloseable {
    static final String SHIM = "shim.so";
    static final String LAUNCHER = "launch";
    static final String SOCKET = "socket";

    private static final long LOOK_MILLIS = 20;

    private final Path folder;
    private final ServerSocketChannel server;
    private final Selector selector;

    /** Throws unless this platform and this build can run real programs. */
    static void requireShim() {
        String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!platform.equals("Linux on amd64")) {
            throw new ProgramException("real programs need Linux on x86-64, and this is " + platform);
        }
        if (ShimListener.class.getResource(LAUNCHER) == null) {
            throw new ProgramException(
                    "this build of rdmasim cannot run real programs, because there was no C compiler (cc) to build its shim");
        }
    }

    ShimListener() throws IOException {
        requireShim();
        folder = Files.createTempDirectory("rdmasim-programs-").toRealPath();
        for (String name : List.of(SHIM, LAUNCHER)) {
            try (InputStream content = requireNonNull(ShimListener.class.getResourceAsStream(name))) {
                Files.copy(content, folder.resolve(name));
            }
            Files.setPosixFilePermissions(folder.resolve(name), PosixFilePermissions.fromString("r-x------"));
        }
        if (!Files.isExecutable(folder.resolve(LAUNCHER))) {
            FileUtils.deleteQuietly(folder.toFile());
            throw new ProgramException(
                    "nothing may be executed in " + folder.getParent() + "; name another folder with -Djava.io.tmpdir");
        }
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve(SOCKET)));
        selector = Selector.open();
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    }

    Path folder() {
        return folder;
    }

    /** Waits for the thread that is being born. It returns null once {@code coming} no longer holds. */
    @Nullable
    ShimConnection accept(BooleanSupplier coming) throws IOException {
        while (!Thread.currentThread().isInterrupted()) {
            selector.select(key -> {}, LOOK_MILLIS);
            SocketChannel socket = server.accept();
            if (socket != null) {
                return new ShimConnection(socket);
            }
            if (!coming.getAsBoolean()) {
                return null;
            }
        }
        throw new ProgramException("the run was given up while a program was starting");
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(selector, server);
        FileUtils.deleteQuietly(folder.toFile());
    }
}
