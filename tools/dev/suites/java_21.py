"""The tests of the main Java module and of the adapter, on the oldest supported JDK.

The classes are those that the newer JDK compiled, as in the released jars. Arguments name test
classes or methods of the main module.
"""

from dataclasses import replace

from tools.dev import jdk
from tools.dev.suites import Counts, Request, Suite, adapter, java


def run(request: Request) -> Counts:
    on_oldest = replace(request, arguments=[f"-Djvm={jdk.oldest()}/bin/java", *request.arguments])
    counts = java.run(on_oldest)
    if request.arguments:
        return counts
    return counts + adapter.with_jar(on_oldest, adapter.JARS[request.target_name][-1])


SUITE = Suite("JUnit on the Java module and the adapter, on JDK 21", run, ["cpu"])
