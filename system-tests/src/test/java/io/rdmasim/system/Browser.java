package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** One page in headless Chromium. Elements are named by CSS selectors. */
final class Browser implements AutoCloseable {

    private final ChromeDriver driver;

    Browser(Path scratch, String url) {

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
                        "--window-size=1440,1400",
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
        driver.get(url);
    }

    void click(String selector) throws Exception {
        Product.await(selector + " is there", () -> count(selector) > 0);
        driver.findElement(By.cssSelector(selector)).click();
    }

    /** On the map, where the page's own layout puts it. */
    void clickNode(String name) {
        driver.executeScript("""
                const canvas = document.getElementById("map");
                const layout = new Layout(JSON.parse(document.getElementById("data").textContent).fabric);
                layout.fit(canvas.clientWidth);
                const [node, box] = [layout.names.indexOf(arguments[0]), canvas.getBoundingClientRect()];
                canvas.dispatchEvent(new MouseEvent("click", {clientX: box.left + layout.x[node], clientY: box.top + layout.y[node]}));
                """, name);
    }

    void clear(String selector) {
        driver.findElement(By.cssSelector(selector)).clear();
    }

    void type(String selector, String text) {
        driver.findElement(By.cssSelector(selector)).sendKeys(text);
    }

    String text(String selector) {
        return property(selector, "innerText");
    }

    int count(String selector) {
        return driver.findElements(By.cssSelector(selector)).size();
    }

    void awaitText(String selector, String wanted) throws Exception {
        Product.await(selector + " shows " + wanted, () -> {
            assertThat(text("#problem")).isEmpty();
            return text(selector).contains(wanted);
        });
    }

    void awaitValue(String selector, String wanted) throws Exception {
        Product.await(
                selector + " holds " + wanted, () -> property(selector, "value").contains(wanted));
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
