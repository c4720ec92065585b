"""Java as people have it: Gradle's projects, and Maven's modules."""

import psutil
import pytest

from tests.languages.shops import (
    CART_JAVA,
    CART_TEST_JAVA,
    JAVA,
    JUNIT_4,
    MAVEN_REPO,
    OFFLINE,
    TOOLS,
    dependency,
    pom,
)
from tests.languages.sitting import contents, told

SOURCE, TEST, OLD = f"cart/{CART_JAVA}", f"till/{CART_TEST_JAVA}", f"old/{CART_TEST_JAVA}"
GRADLE = {
    "settings.gradle": 'include "cart", "till", "old"\n',
    "gradle.properties": """
        org.gradle.caching=true
        org.gradle.configuration-cache=true
        org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC
    """,
    "build.gradle": f"""
        subprojects {{
            apply plugin: "java"
            repositories {{ maven {{ url = uri("{MAVEN_REPO}") }} }}
            test.failFast = true
        }}
        project(":old").dependencies {{ testImplementation "junit:junit:4.x" }}
    """,
    SOURCE: JAVA[CART_JAVA],
    "cart/build/classes/java/main/shop/Cart.class": "The user's own build.",
    "till/build.gradle": """
        dependencies {
            testImplementation project(":cart")
            testImplementation "org.junit.jupiter:junit-jupiter-engine:debian"
            testRuntimeOnly "org.junit.platform:junit-platform-launcher:debian"
        }
        test.useJUnitPlatform()
    """,
    TEST: r"""
        package shop;

        import org.junit.jupiter.api.*;

        class CartTest {
            @Test @DisplayName("a\0b\n[c") void free() {
                Assertions.assertEquals(0, Cart.shipping(50), "\ud800");
            }
            @Test @Disabled void later() {}
            @Nested class Small { @RepeatedTest(2) void paid() {} }
        }
    """,
    OLD: r"""
        package shop;

        import org.junit.runners.Parameterized;

        @org.junit.runner.RunWith(Parameterized.class)
        public class CartTest {
            @Parameterized.Parameters(name = "{0}")
            public static Object[] titles() { return new Object[] {"a\0(b)\n", "\u4e2d/.*"}; }
            @Parameterized.Parameter public String title;
            @org.junit.Test public void odd() {}
        }
    """,
}


@pytest.fixture
def gradle_home(monkeypatch):
    """It is kept, since Gradle takes long to fill it."""
    monkeypatch.setenv("GRADLE_USER_HOME", str(TOOLS / "gradle-home"))


def test_gradle_runs_anew_in_each_project_and_leaves_nothing(sit, project, gradle_home):
    shop, free = sit(GRADLE), f"{TEST}::CartTest::free"
    before, run = contents(project.root), shop.run()
    assert told(run) == {free: ("AssertionFailedError", f"{TEST}:7")}
    odd = [f"{OLD}::CartTest::odd[{title}]" for title in ("a\0(b)\n", "中/.*")]
    paid = [f"{TEST}::CartTest::Small::paid[{number}]" for number in (1, 2)]
    assert sorted(run.passed) == [*odd, *paid]
    assert run.outcomes[f"{TEST}::CartTest::later"] == "skipped"

    edits = [(SOURCE, "> 50", new) for new in ("> 51", ">= 50")]
    assert shop.passes([free], *edits) == [False, True]
    # Nothing that the old tests use has changed, so Gradle holds them to be up to date.
    chosen = [free, odd[0], paid[1]]
    assert shop.run(*chosen, edit=edits[1]).outcomes == dict.fromkeys(chosen, "passed")

    broken = shop.run(free, edit=(SOURCE, "return 5", "return five"))
    assert told(broken) == {TEST: ("CompileError", f"{SOURCE}:8")}
    assert "variable five" in broken.failures[0].message
    assert contents(project.root) == before
    home = str(project.root.parent)
    processes = (own.info["environ"] or {} for own in psutil.process_iter(["environ"]))
    assert not [own for own in processes if "REGREEN_GRADLE" in own and home in own["HOME"]]


def junit_4(name, body):
    return f"package shop;\npublic class {name} {{ @org.junit.Test public void ok() {{ {body} }} }}"


def test_maven_modules_beside_their_build_and_behind_a_profile(sit):
    modules = """
        <packaging>pom</packaging>
        <modules><module>../cart</module><module>../till</module></modules>
        <profiles><profile><id>old</id><modules><module>../old</module></modules></profile></profiles>
    """
    uses_cart = JUNIT_4 + dependency("shop", "cart", "1")
    shop = sit(
        {
            f"all/{name}": f"{text}-DforkCount=0\n-Dencoding=UTF-8\n"
            for name, text in OFFLINE.items()
        }
        | {
            "all/pom.xml": pom("all", "", modules),
            "cart/pom.xml": pom("cart", JUNIT_4),
            SOURCE: "package shop;\npublic class Cart { public static final int FEE = 4; }\n",
            f"cart/{CART_TEST_JAVA}": GRADLE[OLD].replace(
                "odd() {}", "größe() { assert Cart.FEE > 4; }"
            ),
            "till/pom.xml": pom("till", uses_cart),
            TEST: junit_4("CartTest", "assert Cart.FEE < 6;"),
            "old/pom.xml": pom("old", uses_cart),
            OLD: junit_4("CartTest", "assert Cart.FEE != 7;"),
        }
    )
    till, old = f"{TEST}::CartTest::ok", f"{OLD}::CartTest::ok"
    run, wrong = shop.run(), (SOURCE, "4", "7")
    assert run.passed == [till] and len(odd := list(told(run))) == 2
    assert sorted(shop.run(*odd, edit=wrong).passed) == sorted(odd)
    # The till's class has the old constant in it, and the cart needs no new build now.
    assert told(shop.run(edit=wrong)).keys() == {till, old}
