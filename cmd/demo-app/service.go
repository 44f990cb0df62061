package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	products  = 500
	customers = 8
)

type shop struct {
	mu     sync.RWMutex
	stock  map[string]int
	orders chan string
}

func startService() {
	s := newShop()
	go s.shipOrders()
	serveCustomers(s.routes())
}

func newShop() *shop {
	s := &shop{stock: map[string]int{}, orders: make(chan string, 64)}
	go s.restock()
	return s
}

func (s *shop) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /products/{id}", s.showProduct)
	mux.HandleFunc("POST /orders/{id}", s.takeOrder)
	return mux
}

func (s *shop) showProduct(w http.ResponseWriter, r *http.Request) {
	s.mu.RLock()
	left := s.stock[r.PathValue("id")]
	s.mu.RUnlock()
	compute(200 * time.Microsecond)
	if err := json.NewEncoder(w).Encode(map[string]int{"in_stock": left}); err != nil {
		log.Print(err)
	}
}

func (s *shop) takeOrder(w http.ResponseWriter, r *http.Request) {
	time.Sleep(3 * time.Millisecond) // the payment provider
	s.orders <- r.PathValue("id")
	w.WriteHeader(http.StatusAccepted)
}

func (s *shop) shipOrders() {
	for product := range s.orders {
		s.ship(product)
	}
}

func (s *shop) ship(product string) {
	compute(500 * time.Microsecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stock[product]--
}

func (s *shop) restock() {
	for ; ; time.Sleep(2 * time.Second) {
		s.mu.Lock()
		for id := range products {
			s.stock[fmt.Sprint(id)] = 100
		}
		s.mu.Unlock()
	}
}

// serveCustomers serves handler on loopback, and sends it a steady load.
func serveCustomers(handler http.Handler) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { log.Fatal(server.Serve(listener)) }()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: customers}}
	for range customers {
		go browse(client, "http://"+listener.Addr().String())
	}
}

func browse(client *http.Client, site string) {
	for {
		method, page := http.MethodGet, "products"
		if rand.N(5) == 0 {
			method, page = http.MethodPost, "orders"
		}
		if err := visit(client, method, fmt.Sprintf("%s/%s/%d", site, page, rand.N(products))); err != nil {
			log.Print(err)
		}
		time.Sleep(20*time.Millisecond + rand.N(40*time.Millisecond))
	}
}

func visit(client *http.Client, method, url string) error {
	request, err := http.NewRequest(method, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return errors.Join(err, response.Body.Close())
}
