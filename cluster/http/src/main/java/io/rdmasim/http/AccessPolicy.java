package io.rdmasim.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a server.
 *
 * @param token empty if none is asked for
 * @param hosts the names, besides localhost, that the server goes by
 */
record AccessPolicy(String token, List<String> hosts) {
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");
    private static final String BEARER = "bearer ";

    /** Why a request is turned away. */
    record Refusal(int status, String reason) {}

    /** {@code headers} gives null for one that is absent. {@code guarded} is false for the page's own files and for health. */
    Optional<Refusal> check(Function<String, @Nullable String> headers, String authority, boolean guarded) {
        String origin = headers.apply("Origin");
        String site = headers.apply("Sec-Fetch-Site");
        if ((origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(authority))
                || (guarded && site != null && site.endsWith("-site"))) {
            return Optional.of(new Refusal(403, "a page of another site cannot use this server"));
        }
        // A stranger's name can be made to resolve to this machine. A page there would not have the token.
        String name = authority.toLowerCase(Locale.ROOT).replaceFirst(":\\d+$", "");
        if (token.isEmpty()
                && !name.equals("localhost")
                && !ADDRESS.matcher(name).matches()
                && hosts.stream().noneMatch(name::equalsIgnoreCase)) {
            return Optional.of(new Refusal(
                    403,
                    "this server does not go by that name; add it to RDMASIM_ALLOWED_HOSTS, or set RDMASIM_TOKEN"));
        }
        return guarded && !token.isEmpty() && !isToken(headers.apply("Authorization"))
                ? Optional.of(new Refusal(401, "this server needs its token, as 'Authorization: Bearer TOKEN'"))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return token.isEmpty() ? "no token" : "a token";
    }

    private boolean isToken(@Nullable String credentials) {
        return credentials != null
                && credentials.toLowerCase(Locale.ROOT).startsWith(BEARER)
                && MessageDigest.isEqual(
                        credentials.substring(BEARER.length()).strip().getBytes(UTF_8), token.getBytes(UTF_8));
    }
}
