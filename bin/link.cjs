// What a machine that dials this one runs here: node link.cjs <nonce>
// This home only holds the code cache. The login shell may name another.
const home = (process.env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, () => process.env.HOME);
require('./load.cjs')('link', home).main(process.argv[2]);
