package io.rdmasim.sim.linux;

import java.util.List;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * A real program to start.
 *
 * @param executable an absolute path, or a name that is looked up on {@code PATH} where the program starts
 * @param arguments the program's arguments, beginning with its name
 * @param environment added to the fixed environment
 * @param files the absolute paths of files that are copied into its fresh working folder
 * @param folder a real folder to work in, or null for a fresh one
 * @param provider the libibverbs provider that the machine's adapters ask for
 */
public record Command(
        String executable,
        List<String> arguments,
        NavigableMap<String, String> environment,
        List<String> files,
        @Nullable String folder,
        Provider provider) {
    /** The providers of rdma-core whose kernel side is simulated. */
    public enum Provider {
        HFI1,
        RXE
    }
}
