"""Java: each top-level `pom.xml` is a package, whose tests `Maven` runs.

Results come from Surefire's reports. `WarmJvm` screens edits without starting Maven each time.

    session.run(job, ["src/test/java/CartTest.java::CartTest::adds"])  # mvn -Dtest=CartTest#adds...
"""
