"""What every layer shares: settings, results, limits, geometry and the compiler's set-up."""
