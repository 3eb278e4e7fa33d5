import { opencodeTui } from './opencode.js';
import { restless } from './restless.js';

restless(opencodeTui);
