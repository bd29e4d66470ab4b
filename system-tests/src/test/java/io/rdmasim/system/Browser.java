package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.kafka.Deadline;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** One tab of headless Chromium. Elements are named by CSS selectors. */
final class Browser implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ChromeDriver driver;

    Browser(Path scratch) {

        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--disable-dev-shm-usage",
                        "--user-data-dir=" + scratch.resolve("profile"));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium refuses to run its sandbox as root.
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    /** Opens a page in a window of 1280 by 800 pixels, and forgets the errors of earlier pages. */
    void open(String url) {
        resize(1280);
        driver.get("about:blank");
        var unused = errors();
        driver.get(url);
    }

    void resize(int width) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Returns the value of a script's {@code return} statement, as text. */
    String script(String script, Object... arguments) {
        return String.valueOf(driver.executeScript(script, arguments));
    }

    void click(String selector) throws Exception {
        use(By.cssSelector(selector), WebElement::click);
    }

    /** Clicks the first button within an element whose label begins with this text. */
    void click(String id, String label) throws Exception {
        use(By.xpath("//*[@id='%s']//button[starts-with(., '%s')]".formatted(id, label)), WebElement::click);
    }

    void doubleClick(String selector) throws Exception {
        use(
                By.cssSelector(selector),
                element -> new Actions(driver).doubleClick(element).perform());
    }

    /** Clicks a node on the map, or with two names the middle of the cable between them. */
    void clickMap(String... names) {
        driver.executeScript("""
                const data = byId("data").textContent;
                const run = new URLSearchParams(location.search).get("run");
                const layout = new Layout(data ? JSON.parse(data).fabric : await ask(`runs/${run}/fabric`));
                layout.fit(byId("map").clientWidth);
                const nodes = arguments[0].map((name) => layout.names.indexOf(name));
                const middle = (places) => sum(nodes.map((node) => places[node])) / nodes.length;
                const box = byId("map").getBoundingClientRect();
                byId("map").dispatchEvent(
                  new MouseEvent("click", {clientX: box.left + middle(layout.x), clientY: box.top + middle(layout.y)}));
                """, List.of(names));
    }

    /** Drags the mouse across an element, between two shares of its width. */
    void drag(String selector, double from, double until) throws Exception {
        use(By.cssSelector(selector), element -> {
            int width = element.getSize().getWidth();
            driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
            new Actions(driver)
                    .moveToElement(element, (int) ((from - 0.5) * width), 0)
                    .clickAndHold()
                    .moveByOffset((int) ((until - from) * width), 0)
                    .release()
                    .perform();
        });
    }

    /** Moves the map's slider to a share of the run. */
    void slide(double share) {
        driver.executeScript("""
                field("moment").value = arguments[0] * field("moment").max;
                ["input", "change"].forEach((type) => byId("moment").dispatchEvent(new Event(type)));
                """, share);
    }

    void choose(String selector, String value) throws Exception {
        click(selector + " option[value='" + value + "']");
    }

    void confirm() {
        driver.switchTo().alert().accept();
    }

    /** Tells whether the top of an element lies in the window. */
    boolean isInSight(String selector) {
        return Boolean.parseBoolean(script("""
                const {top, height} = document.querySelector(arguments[0]).getBoundingClientRect();
                return height > 0 && top >= 0 && top < innerHeight - 40;
                """, selector));
    }

    boolean scrollsSideways() {
        return Boolean.parseBoolean(script("return document.documentElement.scrollWidth > innerWidth"));
    }

    /** Checks each figure of the tiles against the metric whose name it bears. */
    void assertTilesShow(JsonNode metrics) {
        List<String> figures = script("""
                return [...document.querySelectorAll("#tiles [title]")].map((one) => `${one.title} ${one.textContent}`).join("\\n");
                """).lines().toList();
        assertThat(figures).hasSizeGreaterThan(1).allSatisfy(figure -> {
            String[] words = (figure + " count").replace(",", "").split(" ", -1);
            double unit = Map.of("ms", 1e-3, "\u00b5s", 1e-6, "ns", 1e-9).getOrDefault(words[2], 1.0);
            double metric = metrics.required(words[0]).asDouble();
            // A time is shown to four digits, and a count in full.
            assertThat(Double.parseDouble(words[1]) * unit)
                    .as(words[0])
                    .isCloseTo(metric, within(words[2].equals("count") ? 0 : metric * 0.0005));
        });
    }

    /** Replaces what a field holds, as by selecting it all and typing. */
    void type(String selector, String text) throws Exception {
        use(By.cssSelector(selector), field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.BACK_SPACE, text));
    }

    String value(String selector) {
        return property(selector, "value");
    }

    String text(String selector) {
        return property(selector, "innerText");
    }

    int count(String selector) {
        return driver.findElements(By.cssSelector(selector)).size();
    }

    void awaitText(String selector, String wanted) {
        await(() -> text(selector), wanted);
    }

    void awaitValue(String selector, String wanted) {
        await(() -> value(selector), wanted);
    }

    List<String> errors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(Object::toString)
                .toList();
    }

    /** Everything that the page has fetched. */
    List<String> resources() {
        return ((List<?>) driver.executeScript(
                        "return performance.getEntriesByType('resource').map(entry => entry.name)"))
                .stream().map(String::valueOf).toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private void await(Supplier<String> shown, String wanted) {
        Deadline deadline = new Deadline(PATIENCE);
        while (!shown.get().contains(wanted) && !deadline.hasPassed()) {
            Deadline.pause();
        }
        assertThat(shown.get()).as(() -> "on a page that says: " + text("body")).contains(wanted);
    }

    /** Acts on an element once it is there and enabled. A live page may replace it at any moment. */
    private void use(By where, Consumer<WebElement> action) throws Exception {
        Product.await(where + " can be used", () -> {
            try {
                Optional<WebElement> element = driver.findElements(where).stream()
                        .findFirst()
                        .filter(found -> found.isDisplayed() && found.isEnabled());
                element.ifPresent(action);
                return element.isPresent();
            } catch (StaleElementReferenceException replaced) {
                return false;
            }
        });
    }

    private static File onPath(String program) {
        Optional<File> found = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
        Product.require(found.isPresent(), "needs " + program);
        return found.orElseThrow();
    }

    private String property(String selector, String name) {
        return (String) driver.executeScript(
                "return document.querySelector(arguments[0])?.[arguments[1]] ?? ''", selector, name);
    }
}
