"""Gradle: each build is a package, whose tests `Gradle` runs without a lasting daemon.

`init.gradle` chooses the tests and prints their results, which `events.py` reads.

    session.run(job, ["src/test/java/CartTest.java::CartTest::adds"])  # --tests CartTest.adds
"""
