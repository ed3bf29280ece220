"""What `argosy sandbox up --demo` shows. Each step is a module; `run` lists them."""
