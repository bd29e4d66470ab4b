package io.rdmasim.http;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.rdmasim.formats.Json;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** Puts the {@link AccessPolicy} before every route, and keeps an open server off the network. */
@Singleton
public class AccessFilter {
    private static final int FIRST = 10_000;
    private static final int BAD_USAGE = 2;
    private static final Pattern PUBLIC =
            Pattern.compile("/|/\\w+\\.(html|css|js|ico)|/webjars/[\\w./-]+|/q/health(/\\w+)?");

    private final AccessPolicy policy;

    AccessFilter(
            @ConfigProperty(name = "rdmasim.token") Optional<String> token,
            @ConfigProperty(name = "rdmasim.allowed-hosts") Optional<List<String>> hosts,
            @ConfigProperty(name = "rdmasim.allow-open", defaultValue = "false") boolean allowOpen,
            @ConfigProperty(name = "quarkus.http.host") String address) {
        policy = new AccessPolicy(token.orElse("").strip(), hosts.orElse(List.of()));
        if (policy.token().isEmpty() && !allowOpen && !isLoopback(address)) {
            refuseToStart("others can reach " + address
                    + "; set RDMASIM_TOKEN, or RDMASIM_ALLOW_OPEN=true if something else keeps them out");
        }
    }

    /** Ends the process before its port is open. An exception would bury the message in a stack trace. */
    static void refuseToStart(@Nullable String message) {
        System.err.println("error: " + message);
        Runtime.getRuntime().halt(BAD_USAGE);
    }

    void install(@Observes Filters filters) {
        filters.register(this::admit, FIRST);
    }

    private void admit(RoutingContext request) {
        request.response()
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cache-Control", "no-cache")
                .putHeader(
                        "Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
        HostAndPort host = request.request().authority();
        String authority = host == null ? "" : host.host() + (host.port() < 0 ? "" : ":" + host.port());
        boolean guarded = !request.request().path().equals(request.normalizedPath())
                || !PUBLIC.matcher(request.normalizedPath()).matches();
        policy.check(request.request()::getHeader, authority, guarded)
                .ifPresentOrElse(refusal -> refuse(request, refusal), request::next);
    }

    private static void refuse(RoutingContext request, AccessPolicy.Refusal refusal) {
        if (refusal.status() == 401) {
            request.response().putHeader("WWW-Authenticate", "Bearer");
        }
        request.response()
                .setStatusCode(refusal.status())
                .putHeader("Content-Type", "application/json")
                .end(Json.line(new Problems.Problem(refusal.reason())));
    }

    private static boolean isLoopback(String address) {
        try {
            return Stream.of(InetAddress.getAllByName(address)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            return false;
        }
    }
}
