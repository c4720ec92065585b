"""Java: each top-level `pom.xml` is a package, whose tests `Maven` runs.

Results come from Surefire's reports. `modules.py` reads which modules a build has.

    session.run(job, ["src/test/java/CartTest.java::CartTest::adds"])  # mvn -Dtest=CartTest#adds...
"""
