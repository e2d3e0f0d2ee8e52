"""The results of several runs, lined up concept by concept or case by case."""
