import { kimiRig } from '../rigs/kimi.js';
import { manifestConformance } from './suite.js';

manifestConformance(kimiRig, 'headless');
