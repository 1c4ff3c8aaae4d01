"""What every text writer shares: names, statements and expressions that read as a person would write them.

After its own passes a writer does this:

    names = Names(module, is_reserved)       # after `pin`ning built-ins, call `names.assign()`
    bodies = arrange(module, rules)          # each function as statements, callees first
    printer = MyPrinter(names)               # a subclass of `printer.Printer`
    lines = printer.block(bodies[function])  # in a scope of `names`, after naming the parameters
"""
