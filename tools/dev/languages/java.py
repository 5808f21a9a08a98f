"""`java` with native access granted, and a CLASSPATH with our modules and the official jar."""

from tools.dev import jdk, languages, maven, process
from tools.dev.process import Environment

# Their dependencies are the peers that we are measured against, and all of Spark.
LEFT_OUT = {"benchmarks", "text-benchmarks", "spark-example"}


def extend(env: Environment) -> None:
    env["JAVA_HOME"] = str(jdk.home())
    process.prepend(env, "PATH", jdk.home() / "bin")
    languages.add_program(env, "java", jdk.java())
    modules = [name for name in maven.modules() if name not in LEFT_OUT]
    # The frameworks come first, since they need the newest versions of the libraries in common.
    modules.sort(key=lambda name: name == "examples")
    ours = maven.classpath(*modules) if modules else []
    env.setdefault("CLASSPATH", ".")
    process.prepend(env, "CLASSPATH", maven.artifact("onnxruntime"), *ours)
