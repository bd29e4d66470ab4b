package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.error;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.OpenFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path that a call names, which leads to a generated file or else to a real one.
 *
 * @param found the generated file, or null
 * @param realAddress the address of the path to give the real kernel
 */
record PathArgument(String text, VirtualTree.@Nullable Found found, long realAddress) {
    static final int AT_FDCWD = -100;

    private static final Pattern PROCESS_FOLDER = Pattern.compile("/proc/(\\d{1,9})(/.*)?");

    static PathArgument of(Call call, int directory, long address, boolean followLastLink) {
        String text = call.memory().readPath(address);
        String absolute = text;
        if (!text.startsWith("/")) {
            OpenFile base = directory == AT_FDCWD ? null : DescriptorCalls.simulated(call, directory);
            if (!(base instanceof OpenDirectory generated)) {
                return new PathArgument(text, null, address);
            }
            absolute = generated.path() + "/" + text;
        }
        VirtualTree.Found found = VirtualTree.find(call.machine(), absolute, followLastLink);
        String real = found == null ? realPath(call.process(), absolute) : text;
        return new PathArgument(text, found, real.equals(text) ? address : call.scratch((real + '\0').getBytes(UTF_8)));
    }

    private static String realPath(LinuxProcess process, String path) {
        Matcher ofProcess = PROCESS_FOLDER.matcher(path);
        if (!ofProcess.matches()) {
            return process.real().realPath(path);
        }
        LinuxProcess named = process.find(Integer.parseInt(ofProcess.group(1)));
        if (named == null) {
            throw error(ENOENT);
        }
        return "/proc/" + named.real().pid() + path.substring(ofProcess.end(1));
    }
}
