// What a machine that dials this one runs here: node link.cjs <nonce> [the home that it found last time]
const [nonce, known] = process.argv.slice(2);
// This home only holds the code cache. The login shell may name another.
const home = known || (process.env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, () => process.env.HOME);
require('./load.cjs')('link', home).main(nonce, known);
