package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EADDRINUSE;
import static io.rdmasim.sim.linux.Errnos.ECONNREFUSED;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.EPROTOTYPE;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.UserMemory;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The names of a machine's unix sockets. A path names a socket only here and creates no file, so a program cannot reach a
 * real socket such as nscd's, and the name is free again when its socket is closed.
 */
final class UnixNames {
    private static final int SOCKADDR_UN_BYTES = 110;

    /**
     * A path, or an abstract name, which begins with a zero byte. It has one character for each byte.
     *
     * @param folder for a relative path, the app in whose working folder it lies
     */
    record Name(String path, @Nullable AppProcess folder) {
        static final Name NONE = new Name("", null);

        static Name decode(Call call, byte[] sockaddr) {
            require(sockaddr.length > Short.BYTES && sockaddr.length <= SOCKADDR_UN_BYTES, EINVAL);
            require(Family.numberIn(sockaddr) == Family.UNIX.number, EINVAL);
            String given = new String(sockaddr, Short.BYTES, sockaddr.length - Short.BYTES, ISO_8859_1);
            int end = given.indexOf(0);
            return new Name(
                    end > 0 ? given.substring(0, end) : given,
                    end == 0 || given.startsWith("/") ? null : call.process().app());
        }

        byte[] encode() {
            byte[] bytes = (isPath() ? path + '\0' : path).getBytes(ISO_8859_1);
            return UserMemory.newStruct(Short.BYTES + bytes.length)
                    .putShort((short) Family.UNIX.number)
                    .put(bytes)
                    .array();
        }

        boolean isPath() {
            return !path.isEmpty() && path.charAt(0) != 0;
        }
    }

    private final Map<Name, Socket> sockets = new LinkedHashMap<>();
    private int autobound;

    /** Gives a name to a socket whose {@code present} one is none. A sockaddr that holds only the family asks for any abstract name. */
    Name bind(Call call, byte[] sockaddr, Socket socket, Name present) {
        require(present.equals(Name.NONE), EINVAL);
        Name name = sockaddr.length == Short.BYTES && Family.numberIn(sockaddr) == Family.UNIX.number
                ? unusedName()
                : Name.decode(call, sockaddr);
        require(sockets.putIfAbsent(name, socket) == null, EADDRINUSE);
        return name;
    }

    /** Returns the socket at an address, which must be of the same kind as {@code seeker}. */
    <T extends Socket> T find(Call call, byte[] sockaddr, T seeker, Class<T> type) {
        Name name = Name.decode(call, sockaddr);
        Socket found = sockets.get(name);
        if (found == null) {
            throw error(name.isPath() ? ENOENT : ECONNREFUSED);
        }
        require(found.socketType == seeker.socketType, name.isPath() ? EPROTOTYPE : ECONNREFUSED);
        return type.cast(found);
    }

    void release(Name name, Socket socket) {
        sockets.remove(name, socket);
    }

    private Name unusedName() {
        Name name;
        do {
            name = new Name(String.format(Locale.ROOT, "\0%05x", autobound++ & 0xfffff), null);
        } while (sockets.containsKey(name));
        return name;
    }
}
