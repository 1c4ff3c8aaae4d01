#version 450
// Every way out of a region, with variables of each kind, for lanes that all go their own ways.

int count = 0;
const int PRIMES[4] = int[](5, 7, 11, 13);

bool overflows(int j, int i, inout int table[80], int n) {
    count++;
    if (j * i > 40) return true;
    table[(n + j) % 80] += j;
    return false;
}

int tangled(int n) {
    int total = 0;
    int table[80];
    for (int i = 0; i < 80; i++) table[i] = 0;
    for (int i = 0; i < n % 23; i++) {
        if ((n + i) % 7 == 0) continue;
        switch ((n + i) % 5) {
        case 0:
            total += 3;
        case 1:
            total += i;
            break;
        case 2:
            for (int j = 0; j < n % 11; j++) {
                if (overflows(j, i, table, n)) return -total - count;
            }
            break;
        case 3:
            continue;
        default:
            total += n % 3 != 0 ? PRIMES[n % 4] : table[n % 80 / 2];
        }
        if (total > 90) break;
    }
    return total + 1000 * table[(n + 3) % 80] + 1000000 * count;
}
