function commands(host, positions) { return {}; }
