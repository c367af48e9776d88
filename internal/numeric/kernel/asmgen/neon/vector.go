package main

// Partial sums take the first vector registers, and loads these.
const (
	fromX   vector = 16
	fromRow vector = 24
)

func dot() {
	beginTyped("dot", "x []T", "y []T", "ret T")
	emit("%s %s, %s", elem.moveOne, dots([]general{base("y")}, 8)[0].scalar(), argument("ret"))
	emit("RET")
}

func absSum() {
	const ways = 8
	beginTyped("absSum", "x []T", "ret T")
	x := base("x")
	for sum := range vector(ways) {
		zero(sum)
	}
	cover(length("x"), ways, func(s span) {
		s.load(x, fromX)
		s.pass(x)
		for v := range vector(s.vectors) {
			abs.ofOne(fromX+v, fromX+v)
			add.of(v, v, fromX+v)
		}
	})
	emit("%s %s, %s", elem.moveOne, total(0, ways).scalar(), argument("ret"))
	emit("RET")
}

func mulVec() {
	beginTyped("mulVec", "y []T", "a []T", "stride int", "x []T")
	y, left, a, stride := base("y"), length("y"), base("a"), step("stride")
	for _, rows := range []int{4, 1} {
		countDown(left, rows, func() {
			for _, sum := range dots(rowsAt(a, stride, rows), 4) {
				oneElement.store(sum, y)
				oneElement.pass(y)
				emit("ADD %v, %v", stride, a)
			}
		})
	}
	emit("RET")
}

// dots multiplies the rows by the parameter x, with ways partial sums for each.
func dots(rows []general, ways int) (totals []vector) {
	x := base("x")
	for sum := range vector(len(rows) * ways) {
		zero(sum)
	}
	cover(length("x"), ways, func(s span) {
		s.load(x, fromX)
		for i, row := range rows {
			s.load(row, fromRow)
			for v := range vector(s.vectors) {
				mulAdd(vector(i*ways)+v, fromX+v, fromRow+v)
			}
		}
		s.pass(x)
		s.pass(rows...)
	})
	for i := range rows {
		totals = append(totals, total(vector(i*ways), ways))
	}
	return totals
}

// total adds up all the lanes of n vectors, for n a power of two, in the first lane of the first.
func total(first vector, n int) vector {
	for half := vector(n / 2); half > 0; half /= 2 {
		for v := first; v < first+half; v++ {
			add.of(v, v, v+half)
		}
	}
	for left := lanes(); left > 1; left /= 2 {
		addPairs.of(first, first, first)
	}
	return first
}

func axpy() {
	beginTyped("axpy", "alpha T", "x []T", "y []T")
	emit("%s %s, F0", elem.moveOne, argument("alpha"))
	emit("VDUP V0.%c[0], %v", elem.arrangement[0], vector(0))
	accumulate([]general{base("x")})
}

func addRows() {
	beginTyped("addRows", "y []T", "data []T", "weight *[4]T", "start *[4]int")
	data, start, rows := base("data"), param("start"), make([]general, 4)
	emit("VLD4R (%v), [%v, %v, %v, %v]", param("weight"), vector(0), vector(1), vector(2), vector(3))
	for i := range rows {
		rows[i] = fresh()
		emit("MOVD %d(%v), %v", 8*i, start, rows[i])
		emit("ADD %[1]v<<%[2]d, %[3]v, %[1]v", rows[i], elem.shift, data)
	}
	accumulate(rows)
}

// accumulate adds the rows, in order, to the parameter y, and returns. Their
// weights are in the first vector registers.
func accumulate(rows []general) {
	const sums = fromX
	y := base("y")
	cover(length("y"), 4, func(s span) {
		s.load(y, sums)
		for i, row := range rows {
			s.load(row, fromRow)
			for v := range vector(s.vectors) {
				mulAdd(sums+v, vector(i), fromRow+v)
			}
		}
		s.store(sums, y)
		s.pass(y)
		s.pass(rows...)
	})
	emit("RET")
}
