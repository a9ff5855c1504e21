"""Claims that CI holds irgate to, where they need an outside compiler, a server or public files.

None depends on a timing, so that a busy machine cannot fail them.
"""
