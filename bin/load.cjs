// Loads a bundle through V8's code cache, which saves a command about a third of its time.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

// Requiring node:module would load its source-map support as well.
const Module = module.constructor;

// A cache holds the code that its first run used, so uses that differ can each have their own.
module.exports = function load(name, home, use = 'all', folder = path.join(__dirname, '..', 'dist')) {
  const file = path.join(folder, `${name}.cjs`);
  if (require.cache[file]) return require.cache[file].exports;
  const source = fs.readFileSync(file, 'latin1');
  // V8 checks a cache only against the length of the source, so its name carries the stamp on the bundle's first line.
  const stamp = source.slice(2, source.indexOf('\n'));
  const cache = path.join(home, 'cache', `${stamp}-${process.version}-${name}-${use}`);
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const script = new vm.Script(source, { filename: file, cachedData });
  let cached = cachedData && !script.cachedDataRejected;
  const saveCodeCache = () => {
    if (!cached) save(cache, script);
    cached = true;
  };
  // After a usage error little has run, and the use may be a typo.
  process.once('exit', (code) => code !== 2 && saveCodeCache());

  // oclif finds the commands by requiring this same file.
  const bundle = (require.cache[file] = Object.assign(new Module(file), { loaded: true }));
  const loader = { saveCodeCache, load: (other) => load(other, home, use), importFile: (url) => import(url) };
  script.runInThisContext()(bundle, Module.createRequire(file), file, path.dirname(file), loader);
  return bundle.exports;
};

function save(cache, script) {
  const partial = `${cache}.${process.pid}`;
  try {
    // Not recursive: a command that made no home leaves none behind.
    if (!fs.existsSync(path.dirname(cache))) fs.mkdirSync(path.dirname(cache), 0o700);
    fs.writeFileSync(partial, script.createCachedData(), { mode: 0o600 });
    fs.renameSync(partial, cache);
  } catch {
    if (fs.existsSync(partial)) fs.unlinkSync(partial);
  }
}
