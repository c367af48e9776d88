package lowrank

// A hessian holds the lower triangle of a symmetric matrix over a site's coefficients.
type hessian [coefs]vector

// add adds w times the square of a vector. It is unrolled, as a sweep spends most here.
func (h *hessian) add(w, a, b, c, d, e float64) {
	wb, wc, wd, we := w*b, w*c, w*d, w*e
	h[0][0] += w * a * a
	h[1][0], h[1][1] = h[1][0]+wb*a, h[1][1]+wb*b
	h[2][0], h[2][1], h[2][2] = h[2][0]+wc*a, h[2][1]+wc*b, h[2][2]+wc*c
	h[3][0], h[3][1], h[3][2], h[3][3] = h[3][0]+wd*a, h[3][1]+wd*b, h[3][2]+wd*c, h[3][3]+wd*d
	h[4][0], h[4][1], h[4][2], h[4][3], h[4][4] = h[4][0]+we*a, h[4][1]+we*b, h[4][2]+we*c, h[4][3]+we*d, h[4][4]+we*e
}

// solve divides v by the leading part of h, and clears the rest of v. It leaves the
// factor of L·D·Lᵀ in h.
func (h *hessian) solve(v *vector, size int) {
	clear(v[size:])
	var inverse vector
	for i := range size {
		pivot := h[i][i] * (1 + pivotLift)
		for j := range i {
			for k := range j {
				h[i][j] -= h[i][k] * h[j][k]
			}
		}
		for j := range i {
			l := h[i][j] * inverse[j]
			pivot, v[i], h[i][j] = pivot-l*h[i][j], v[i]-l*v[j], l
		}
		inverse[i] = 1 / pivot
	}
	for i := size - 1; i >= 0; i-- {
		v[i] *= inverse[i]
		for j := i + 1; j < size; j++ {
			v[i] -= h[j][i] * v[j]
		}
	}
}
