package io.rdmasim.formats.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.scenario.ManagerSpec;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class CutsTest {
    /** An app whose hosts are under a key of its own, and whose {@code to} and {@code fanout} are no hosts or number. */
    public static final class Mailer implements App {
        public record Settings(List<String> peers, String to, String fanout) {}

        public Mailer(AppContext unusedProcess, Settings unusedSettings) {}

        @Override
        public void start() {}
    }

    @Test
    void theMembersOfAPartitionMoveToTheStarWithTheirHosts() {
        ScenarioFile star = cut(Cuts::onStar, """
                groups: {tenants: 'h[8-15]'}
                sm: {partitions: [{pkey: 0x7fff, full: all}, {pkey: 5, full: tenants, limited: h3}]}
                apps: [{app: server, hosts: h9}, {app: client, hosts: h12, to: h9}]
                """);
        assertThat(star.scenario().topology().hosts()).hasSize(3);
        ManagerSpec.PartitionSpec tenants =
                star.spec().sm().value().orElseThrow().get(0).partitions().get(1);
        assertThat(tenants.full()).contains(new Selector(List.of("h1,h2")));
        assertThat(tenants.limited()).isEmpty();
    }

    @Test
    void theHostsInAFaultsSetMoveToo() {
        ScenarioFile star = cut(Cuts::onStar, """
                apps: [{app: server, hosts: 'h[8-9]'}, {app: client, hosts: h12, to: h8}]
                faults: [{at: 1s, do: restart, hosts: h12, for: 0s, set: {apps.client.to: h9}}]
                """);
        assertThat(star.text().yaml()).contains("apps.client.to: h2");
    }

    @Test
    void aUsersAppIsCutByTheTypesOfItsSettingsAndNotByTheirNames() {
        ScenarioFile star = cut(Cuts::onStar, """
                apps: [{app: '%s', hosts: h5, peers: 'h[6-7]', to: postmaster, fanout: wide}]
                """.formatted(Mailer.class.getName()));
        assertThat(star.text().yaml()).contains("hosts: h1", "peers: h2,h3", "to: postmaster", "fanout: wide");
    }

    @Test
    void anEntryWithoutHostsIsRemovedUnlessItNamesLinks() {
        ScenarioFile left = cut(cuts -> cuts.withHosts(cuts.hosts().subList(0, 2)), """
                apps:
                  - {app: server, hosts: 'h1,h8,h9'}
                  - {app: client, hosts: h2, to: 'h1,h8,h9', fanout: 2}
                  - {app: client, name: other, hosts: h2, to: h9}
                faults:
                  - {at: 1s, do: crash, hosts: h9}
                  - {at: 2000ms, do: port-down, hosts: h9, links: 'h3:1'}
                """);
        assertThat(left.spec().apps()).hasSize(2);
        assertThat(left.spec().faults()).hasSize(1);
        assertThat(left.text().yaml()).contains("at: 2000ms", "h3:1").doesNotContain("h9", "fanout");
    }

    private static ScenarioFile cut(Function<Cuts, Setting> cut, String yaml) {
        ScenarioFile file =
                ScenarioFile.parse("fabric: {topology: 'fat-tree:4'}\n" + yaml, "5s", AppClasses.ofCaller());
        return file.rewritten(cut.apply(new Cuts(file)));
    }
}
